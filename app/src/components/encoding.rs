//! The field that overrides the guess at an uploaded file's encoding.

use leptos::prelude::*;

use super::fields::Field;

pub const ENCODING_FIELD: &str = "encoding";

/// Each WHATWG label comes with the languages that it is used for.
const ENCODINGS: [(&str, &str); 19] = [
    ("utf-8", "Unicode"),
    ("utf-16le", "Unicode"),
    ("windows-1252", "Western European"),
    ("macintosh", "Western European"),
    ("windows-1250", "Central European"),
    ("iso-8859-2", "Central European"),
    ("windows-1257", "Baltic"),
    ("windows-1251", "Cyrillic"),
    ("ibm866", "Cyrillic"),
    ("windows-1253", "Greek"),
    ("windows-1254", "Turkish"),
    ("windows-1255", "Hebrew"),
    ("windows-1256", "Arabic"),
    ("windows-1258", "Vietnamese"),
    ("windows-874", "Thai"),
    ("gbk", "Simplified Chinese"),
    ("big5", "Traditional Chinese"),
    ("shift_jis", "Japanese"),
    ("euc-kr", "Korean"),
];

/// Shows the field, folded away. `form` tells it from the same field in the page's other forms.
pub fn encoding_field(form: &str) -> AnyView {
    let option =
        |(label, languages): (&str, &str)| (label.into(), format!("{languages} ({label})"));
    let guess = (String::new(), "Guess".into());
    let field = Field::new(ENCODING_FIELD, "Encoding")
        .id(format!("{form}-{ENCODING_FIELD}"))
        .hint("Choose one only if accents or other letters came out wrong.")
        .select([guess].into_iter().chain(ENCODINGS.map(option)));
    view! {
        <details>
            <summary>"Text encoding"</summary>
            {field}
        </details>
    }
    .into_any()
}
