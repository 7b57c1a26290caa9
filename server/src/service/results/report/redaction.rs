//! Takes participants' ids, their own links and completion codes out of what a report publishes.

use itertools::Itertools;
use tacit_domain::prolific::ProlificId;
use tacit_domain::study::lexicon::{Finder, Lexicon};
use tacit_domain::study::{Study, StudySpec};

use crate::formats::study::study_file;
use crate::service::Result;
use crate::service::study::StudyIds;
use crate::store::Conn;

pub(super) struct Redaction {
    ids: StudyIds,
    codes: Vec<String>,
    finder: Finder,
}

impl Redaction {
    pub async fn read(conn: &mut Conn, study: &Study, lexicon: &Lexicon) -> Result<Self> {
        let codes = [
            &study.settings.completion_code,
            &study.settings.no_consent_code,
        ];
        Ok(Self {
            ids: StudyIds::read(conn, study.id).await?,
            codes: codes
                .into_iter()
                .flatten()
                .map(ToString::to_string)
                .collect(),
            finder: lexicon.clone().finder(),
        })
    }

    /// Returns text that a worker typed, or that quotes such text, as it may be published.
    pub fn typed_text(&self, text: &str) -> String {
        self.without_codes(&without_long_hex(
            self.ids.remove_from(text).as_deref().unwrap_or(text),
        ))
    }

    /// Does as [`Self::typed_text`]. A keyword that went with an id, as the 7 of `P-7` does, is
    /// added in brackets, so that the caption still has the hits that were counted.
    pub fn caption(&self, text: &str) -> String {
        let mut published = self.typed_text(text);
        if published != text {
            let kept = self.finder.keywords(&published).concat();
            for lost in self
                .finder
                .keywords(text)
                .concat()
                .iter()
                .filter(|keyword| !kept.contains(keyword))
            {
                published.extend([" [", lost, "]"]);
            }
        }
        published
    }

    pub fn without_codes(&self, text: &str) -> String {
        self.codes
            .iter()
            .fold(text.to_owned(), |text, code| without_code(&text, code))
    }

    /// Writes the study file without the settings that would let a reader claim pay, or that only
    /// this install knows.
    pub fn study_file(&self, spec: &StudySpec) -> String {
        let mut spec = spec.clone();
        let settings = &mut spec.settings;
        settings.completion_code = None;
        settings.no_consent_code = None;
        settings.return_url = None;
        settings.exclude_participants_of.clear();
        let instructions = spec
            .conditions
            .iter_mut()
            .map(|condition| &mut condition.instructions);
        for text in settings
            .consent
            .iter_mut()
            .chain(&mut settings.debrief)
            .chain(instructions)
        {
            *text = self.without_codes(text);
        }
        // Names must stay as they are, and only the last table holds nothing but prose.
        let file = study_file::write(&spec);
        let (rest, texts) = file.split_at(file.rfind("\n[text]\n").unwrap_or(file.len()));
        format!("{rest}{}", self.without_codes(texts))
    }
}

/// Replaces the code in any letter case, where it is not part of a longer word. A code of letters
/// alone may be an ordinary word, and so is replaced only in capitals.
fn without_code(text: &str, code: &str) -> String {
    let is_plain_word = code.chars().all(|c| c.is_ascii_alphabetic());
    let searched = if is_plain_word {
        text.to_owned()
    } else {
        text.to_ascii_uppercase()
    };
    let mut replaced = String::new();
    let mut copied = 0;
    for (start, found) in searched.match_indices(&code.to_ascii_uppercase()) {
        let end = start + found.len();
        let is_in_word = text[..start].ends_with(|c: char| c.is_ascii_alphanumeric())
            || text[end..].starts_with(|c: char| c.is_ascii_alphanumeric());
        if !is_in_word {
            replaced.extend([&text[copied..start], "[code]"]);
            copied = end;
        }
    }
    replaced + &text[copied..]
}

/// Replaces what is shaped like anyone's Prolific id, or like the secret in a worker's own link.
fn without_long_hex(text: &str) -> String {
    let runs = text
        .chars()
        .chunk_by(|c| c.is_ascii_hexdigit() || *c == '-');
    let published = |run: String| {
        let is_id = run.chars().filter(char::is_ascii_hexdigit).count() >= ProlificId::LENGTH
            && run.contains(|c: char| c.is_ascii_digit());
        if is_id { "[id]".into() } else { run }
    };
    runs.into_iter()
        .map(|(_, run)| published(run.collect()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_goes_in_any_case_unless_it_is_a_word_or_part_of_one() {
        assert_eq!(
            without_code("é c1a2, C1A2 xC1A2", "C1A2"),
            "é [code], [code] xC1A2"
        );
        assert_eq!(without_code("all done: DONE", "done"), "all done: [code]");
    }

    #[test]
    fn links_and_strangers_ids_go_and_words_stay() {
        let text =
            "a faded café /w/896cd364-1111-4222-8333-0123456789ab by 5f8a0c1d2e3b4a5968778695.";
        assert_eq!(without_long_hex(text), "a faded café /w/[id] by [id].");
    }
}
