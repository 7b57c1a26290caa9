//! The console's buttons, and the keys that press them.

use tacit_domain::review::console::Action;

use crate::components::html::escaped;

/// This key moves the focus to the note.
pub const NOTE_KEY: &str = "N";
/// This key says that all the hits of the caption are true.
pub const ALL_KEY: &str = "A";
/// This key loads an image from another host.
pub const LOAD_KEY: &str = "L";

#[derive(Clone, Copy)]
pub struct Button {
    pub action: Action,
    pub key: &'static str,
    pub text: &'static str,
    pub class: &'static str,
}

pub const BUTTONS: [Button; 7] = [
    Button {
        action: Action::True,
        key: "T",
        text: "True",
        class: "good",
    },
    Button {
        action: Action::False,
        key: "F",
        text: "False",
        class: "bad",
    },
    Button {
        action: Action::Unsure,
        key: "U",
        text: "Unsure",
        class: "",
    },
    Button {
        action: Action::WrongSense,
        key: "1",
        text: "False: not that sense",
        class: "minor",
    },
    Button {
        action: Action::NotInImage,
        key: "2",
        text: "False: not so in the image",
        class: "minor",
    },
    Button {
        action: Action::Skip,
        key: "S",
        text: "Skip",
        class: "minor",
    },
    Button {
        action: Action::Undo,
        key: "Z",
        text: "Undo",
        class: "minor",
    },
];

impl Button {
    pub fn with_key(key: &str) -> Option<Self> {
        BUTTONS
            .into_iter()
            .find(|button| key.eq_ignore_ascii_case(button.key))
    }

    pub fn with_action(action: Action) -> Option<Self> {
        BUTTONS.into_iter().find(|button| button.action == action)
    }
}

/// Returns the HTML of a button's text, followed by the key that presses it.
pub fn label_html(text: &str, key: &str) -> String {
    format!(r#"{}<kbd aria-hidden="true">{key}</kbd>"#, escaped(text))
}
