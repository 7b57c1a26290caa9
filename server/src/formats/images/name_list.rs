//! A list of file names, one on each line.

use std::collections::HashSet;

use crate::formats::text;

/// The names in order and without repeats. Blank lines and lines that start with `#` are left out.
pub fn read(bytes: &[u8]) -> Vec<String> {
    let text = text::decode(bytes);
    let mut seen = HashSet::new();
    text.split(['\n', '\r'])
        .map(|line| line.trim().trim_matches('"').replace('\\', "/"))
        .filter(|name| !name.is_empty() && !name.starts_with('#') && seen.insert(name.clone()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_list_saved_on_windows() {
        let list = "\u{feff}# mine\r\nb.jpg \r\n\r\n\"trip\\a 1.jpg\"\r\nb.jpg";
        assert_eq!(read(list.as_bytes()), ["b.jpg", "trip/a 1.jpg"]);
    }
}
