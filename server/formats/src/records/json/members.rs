//! Takes a JSON value apart, without parsing more than is needed.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::records::fault::Fault;

/// A string that is borrowed from the JSON, unless it has escapes.
#[derive(Deserialize)]
struct JsonString<'a>(#[serde(borrow)] Cow<'a, str>);

/// Reads a value as text. A number is its digits, as in the answer to a counting question, and null
/// is empty.
pub fn text(value: &str) -> Result<Cow<'_, str>, Fault> {
    match value.as_bytes().first() {
        Some(b'"') => Ok(serde_json::from_str::<JsonString<'_>>(value)?.0),
        Some(b'-' | b'0'..=b'9') => Ok(value.into()),
        _ if value == "null" => Ok("".into()),
        _ => Err(Fault::Other("its caption is not text".into())),
    }
}

/// Gives each key of an object with its value, or each item of a list with an empty key. The values
/// are given as they are written.
pub fn members<'a>(json: &'a str, give: &mut dyn FnMut(&str, &'a str)) -> Result<(), Fault> {
    struct Members<'a, 'f>(&'f mut dyn FnMut(&str, &'a str));

    impl<'a> Visitor<'a> for Members<'a, '_> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
            while let Some((JsonString(key), value)) = map.next_entry::<_, &RawValue>()? {
                self.0(&key, value.get());
            }
            Ok(())
        }

        fn visit_seq<S: SeqAccess<'a>>(self, mut list: S) -> Result<(), S::Error> {
            while let Some(item) = list.next_element::<&RawValue>()? {
                self.0("", item.get());
            }
            Ok(())
        }
    }

    let mut reader = serde_json::Deserializer::from_str(json);
    reader.deserialize_any(Members(give))?;
    Ok(reader.end()?)
}
