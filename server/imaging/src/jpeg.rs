//! What a JPEG's markers say, and its decoder does not.

const START_OF_SCAN: u8 = 0xDA;
const ADOBE: u8 = 0xEE;

/// Returns whether the image data reaches its end marker. The decoder would fill what is missing
/// with grey.
pub fn is_whole(file: &[u8]) -> bool {
    after_marker(file, START_OF_SCAN)
        .is_some_and(|scan| scan.windows(2).any(|pair| pair == [0xFF, 0xD9]))
}

pub fn has_adobe_marker(file: &[u8]) -> bool {
    after_marker(file, ADOBE).is_some()
}

/// Returns what follows the first such marker among the headers.
fn after_marker(file: &[u8], wanted: u8) -> Option<&[u8]> {
    let mut rest = file;
    loop {
        rest = match rest {
            [0xFF, marker, after @ ..] if *marker == wanted => return Some(after),
            [] | [0xFF, START_OF_SCAN, ..] => return None,
            // Segments are stepped over, since one may hold a preview with markers of its own.
            [0xFF, 0xC0..=0xCF | 0xDB..=0xFE, high, low, ..] => {
                let length = usize::from(u16::from_be_bytes([*high, *low]));
                rest.get(2 + length..).unwrap_or_default()
            }
            [_, after @ ..] => after,
        };
    }
}
