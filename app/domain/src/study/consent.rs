//! The text that a worker consents to.

use super::Settings;
use crate::words::as_markdown;

const DEFAULT_CONSENT: &str = "\
You are invited to write descriptions of photos for a research study. If a photo does not load or \
upsets you, you can report it and move on.

## What is stored

- What you write, including drafts, and any report or comment that you make.
- Your Prolific ids, so that you can be paid.
- When you were active on the page, and how many characters you pasted.
- Whether you used a phone, a tablet or a computer.

Your keystrokes and your IP address are not stored. Your descriptions may be published and used to \
train and test computer models, without your Prolific ids. Please leave personal details out of \
them.

You must be 18 or older to take part.";

const WITHDRAWAL: &str = "\
## If you change your mind

Taking part is voluntary. To withdraw at any time, return your submission on Prolific. To have \
what you wrote erased, also after finishing, send the researcher a message through Prolific.";

impl Settings {
    /// Returns the whole consent text, in Markdown. The way to withdraw, the contact and the
    /// protocol number follow a researcher's text too.
    pub fn consent_text(&self) -> String {
        let mut text = format!(
            "{}\n\n{WITHDRAWAL}",
            self.consent.as_deref().unwrap_or(DEFAULT_CONSENT)
        );
        for (label, value) in [
            ("Contact", &self.contact),
            ("Ethics protocol", &self.protocol),
        ] {
            if let Some(value) = value {
                text.extend(["\n\n**", label, ":** ", &as_markdown(value)]);
            }
        }
        text
    }
}
