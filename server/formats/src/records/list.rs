//! A list of texts in one cell, as JSON, Python or NumPy writes it.

/// Returns the texts, if the whole cell is such a list.
pub fn texts(cell: &str) -> Option<Vec<String>> {
    let inner = cell.trim().strip_prefix('[')?.strip_suffix(']')?;
    serde_json::from_str(cell).ok().or_else(|| in_python(inner))
}

/// NumPy puts no commas between the texts.
fn in_python(items: &str) -> Option<Vec<String>> {
    let mut texts = Vec::new();
    let mut rest = items.chars();
    while let Some(quote) = rest.find(|&c| c != ',' && !c.is_whitespace()) {
        if !['\'', '"'].contains(&quote) {
            return None;
        }
        let mut text = String::new();
        loop {
            match rest.next()? {
                '\\' => text.push(escaped(&mut rest)?),
                end if end == quote => break,
                other => text.push(other),
            }
        }
        texts.push(text);
    }
    Some(texts)
}

/// Reads what follows a backslash.
fn escaped(rest: &mut std::str::Chars<'_>) -> Option<char> {
    let digits = match rest.next()? {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        'x' => 2,
        'u' => 4,
        'U' => 8,
        other => return Some(other),
    };
    let code: String = rest.take(digits).collect();
    char::from_u32(u32::from_str_radix(&code, 16).ok()?)
}
