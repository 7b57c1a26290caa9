//! Text files in whichever encoding their editor chose.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Goes by the byte-order mark, and drops it. Without one it takes UTF-8 if the bytes are that, and
/// otherwise Windows-1252, which is what Excel writes in the Americas and western Europe.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = utf_16(bytes).unwrap_or_else(|| {
        if str::from_utf8(bytes).is_ok() {
            UTF_8
        } else {
            WINDOWS_1252
        }
    });
    encoding.decode(bytes).0
}

/// The same, with `\n` for every line end.
pub fn lines(bytes: &[u8]) -> String {
    decode(bytes).replace("\r\n", "\n").replace('\r', "\n")
}

/// Which UTF-16 the bytes start in, if they do.
pub fn utf_16(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, _, 0, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, 0, ..] => Some(UTF_16BE),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_text_comes_out_of_every_common_encoding() {
        let text = "café’s";
        let utf16 = |text: &str| {
            text.encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<_>>()
        };
        for bytes in [
            text.into(),
            format!("\u{feff}{text}").into(),
            utf16(text),
            utf16(&format!("\u{feff}{text}")),
            b"caf\xE9\x92s".to_vec(),
        ] {
            assert_eq!(decode(&bytes), text);
        }
    }
}
