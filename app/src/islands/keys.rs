//! The keyboard, as the review console reads it.

use leptos::ev;

/// A held key would answer what nobody has seen, and one with a modifier is the browser's.
pub fn is_plain_press(event: &ev::KeyboardEvent) -> bool {
    !(event.repeat() || event.ctrl_key() || event.meta_key() || event.alt_key())
}

/// Returns the key as it is labelled on a Latin keyboard. Where the layout has other letters, as a
/// Russian one has, or no digits in the top row, as a French one has, the key's place decides.
pub fn latin_key(event: &ev::KeyboardEvent) -> String {
    let key = event.key();
    let code = event.code();
    let letter = code.strip_prefix("Key").filter(|_| !key.is_ascii());
    letter
        .or(code.strip_prefix("Digit"))
        .map_or(key, Into::into)
}
