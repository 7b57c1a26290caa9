//! A local model goes by the path of its files, which names its user's folders. Outputs leave those out.

/// Returns a model's id without its folders, if it is a path.
pub fn short_model_id(id: &str) -> &str {
    // A server may put a prefix before the path, as in `hf:/models/v3` or `vllm//models/v3`.
    let mut parts = id.split([':', '=', '@', ' ']);
    let is_path = parts.any(|part| part.starts_with(['/', '~', '.']) && !part.starts_with("//"))
        || id.replace("://", ":").contains("//")
        || ["file:", ":///", "\\", "/home/", "/Users/"]
            .iter()
            .any(|sign| id.contains(sign));
    if !is_path {
        return id;
    }
    let path = id.trim_end_matches(['/', '\\']);
    // In Hugging Face's cache the last folder is only a revision, and an earlier one names the model.
    let in_cache = path.find("models--");
    let last = path.rfind(['/', '\\']).map(|slash| slash + 1);
    &path[in_cache.or(last).unwrap_or(0)..]
}

/// Shortens a model's id wherever it stands in a text, also as JSON writes it.
pub fn without_folders(text: &str, id: &str) -> String {
    let short = short_model_id(id);
    if short == id {
        return text.to_owned();
    }
    let as_json = |path: &str| path.replace('\\', r"\\").replace('"', r#"\""#);
    // Python's servers write all that is not ASCII as escapes.
    let as_ascii_json = |path: &str| -> String {
        let escape = |unit: u16| match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        as_json(path).encode_utf16().map(escape).collect()
    };
    let mut text = text.to_owned();
    for (long, short) in [
        (as_ascii_json(id), as_ascii_json(short)),
        (as_json(id), as_json(short)),
    ] {
        // JSON allows a slash to be escaped, and some servers do so.
        text = text
            .replace(&long.replace('/', r"\/"), &short.replace('/', r"\/"))
            .replace(&long, &short);
    }
    text.replace(id, short)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_hosted_model_keeps_its_id_and_a_cached_one_its_name() {
        for id in [
            "gpt-4o",
            "Qwen/Qwen2-VL-2B",
            "llava:13b",
            "hf://Qwen/Qwen2-VL-2B",
            "hf.co/Org/Vlm:Q4",
            "accounts/a/models/b",
        ] {
            assert_eq!(short_model_id(id), id);
        }
        let cached = "/home/ann/.cache/hub/models--Org--Vlm/snapshots/1f";
        assert_eq!(short_model_id(cached), "models--Org--Vlm/snapshots/1f");
        let escaped = r#"{"model":"/home/zo\u00eb/vlm@main"}"#;
        assert_eq!(
            without_folders(escaped, "/home/zoë/vlm"),
            r#"{"model":"vlm@main"}"#
        );
    }

    #[test]
    fn a_path_is_found_behind_a_prefix_and_with_escaped_slashes() {
        for id in [
            "hf:/home/ann/v3",
            "hf:~/ann/v3",
            "vllm//srv/ann/v3",
            "hf:///srv/ann/v3",
        ] {
            assert_eq!(short_model_id(id), "v3");
        }
        for reply in [r"\/home\/zo\u00eb\/v3", r"\/home\/zoë\/v3"] {
            assert_eq!(without_folders(reply, "/home/zoë/v3"), "v3");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_the_last_part_of_a_path_is_left(
            folder in r"(/home/|~/|\.\./|C:\\Users\\|C:/|file:///)[a-zé ]{1,8}[/\\]",
            name in "[A-Z][A-Z0-9.]{0,8}",
            end in "/?",
        ) {
            let id = format!("{folder}{name}{end}");
            prop_assert_eq!(short_model_id(&id), &name);
            let quoted = format!("{id:?} and {id}");
            prop_assert_eq!(without_folders(&quoted, &id), format!("{name:?} and {name}"));
        }
    }
}
