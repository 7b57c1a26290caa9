//! The form in which a search and a caption are compared.

use unicode_normalization::UnicodeNormalization;

/// Returns the text in lower case, without accents, and with straight apostrophes.
pub fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.nfd()
        .filter(|&c| !is_accent(c))
        // The way through capitals makes “ss” of “ß”, and one letter of the two small sigmas.
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .map(|c| match c {
            '’' | '‘' | 'ʼ' => '\'',
            // Unicode does not take these apart into a letter and an accent.
            'ø' => 'o',
            'ł' => 'l',
            'đ' => 'd',
            c => c,
        })
        .nfc()
        .collect()
}

/// Covers the accents of Latin, Greek and Cyrillic, and the optional vowel marks of Hebrew and Arabic.
/// The marks of Thai or Devanagari are not among them, since without those a word is another word.
fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5BD}' | '\u{5C1}'..='\u{5C2}' | '\u{64B}'..='\u{655}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_apostrophes_make_no_difference() {
        assert_eq!(folded("L’ÉTÉ à Łódź, Straße"), "l'ete a lodz, strasse");
        assert_eq!(folded("ΓΆΤΟΣ"), folded("γάτος"));
        assert_eq!(folded("قِطَّة"), "قطة");
        for unchanged in ["がか", "고양이", "ป่า"] {
            assert_eq!(folded(unchanged), unchanged);
        }
    }
}
