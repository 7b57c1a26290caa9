//! Finds the places in the store's source at which a query is made.

use std::fmt;
use std::path::Path;

use regex::{Captures, Regex};
use walkdir::WalkDir;

/// The queries in this folder are the plumbing. They are written for one database, or for an old schema.
pub const PLUMBING: &str = "db/";

pub struct Site {
    /// The path below the store's `src`.
    pub file: String,
    pub line: usize,
    pub function: String,
    /// The query's text, if it is a literal that takes in only constants.
    pub text: Option<String>,
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{} {}", self.file, self.line, self.function)
    }
}

struct Constant {
    file: String,
    name: String,
    text: String,
}

pub fn sites() -> Vec<Site> {
    let call =
        Regex::new(r#"\b(?:sql!\((?:\s*"([^"\\]*)")?|(?:insert_rows|with_rows|Query::new|Query::with_values)\()"#)
            .unwrap();
    let function = Regex::new(r"\bfn (\w+)").unwrap();
    let files = files();
    let constants = constants(&files);
    let mut sites = Vec::new();
    for (file, source) in &files {
        for found in call.captures_iter(source) {
            let before = &source[..found.get(0).unwrap().start()];
            sites.push(Site {
                file: file.clone(),
                line: before.matches('\n').count() + 1,
                function: function.captures_iter(before).last().unwrap()[1].to_owned(),
                text: found
                    .get(1)
                    .and_then(|text| fill(text.as_str(), file, &constants)),
            });
        }
    }
    sites
}

/// Returns each file's path and content.
fn files() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("store/src");
    let mut files = Vec::new();
    for entry in WalkDir::new(&folder).into_iter().map(Result::unwrap) {
        let file = entry
            .path()
            .strip_prefix(&folder)
            .unwrap()
            .display()
            .to_string();
        if entry.file_type().is_file() && !file.starts_with(PLUMBING) {
            files.push((file, std::fs::read_to_string(entry.path()).unwrap()));
        }
    }
    files
}

fn constants(files: &[(String, String)]) -> Vec<Constant> {
    let constant = Regex::new(r#"const (\w+): &str =\s*"([^"\\]*)";"#).unwrap();
    let mut constants = Vec::new();
    for (file, source) in files {
        constants.extend(constant.captures_iter(source).map(|found| Constant {
            file: file.clone(),
            name: found[1].to_owned(),
            text: found[2].to_owned(),
        }));
    }
    constants
}

/// Puts the constants into a literal. Returns `None` if it takes in anything else, or if a name could
/// mean several constants.
fn fill(literal: &str, file: &str, constants: &[Constant]) -> Option<String> {
    let value = |found: &Captures<'_>| {
        let named = constants.iter().filter(|known| known.name == found[1]);
        let (own, others): (Vec<_>, Vec<_>) = named.partition(|known| known.file == file);
        match (&own[..], &others[..]) {
            ([only], _) | ([], [only]) => only.text.clone(),
            _ => found[0].to_owned(),
        }
    };
    let text = Regex::new(r"\{([A-Z_]+)\}")
        .unwrap()
        .replace_all(literal, value);
    (!text.contains('{')).then(|| text.into_owned())
}
