//! Tells what kind of container a text file is, by its extension or else by its first lines.

use std::path::Path;

use itertools::Itertools;

use super::input::{TextStream, has_extension};
use super::json::record::is_object;
use super::json::survey::Survey;
use super::path::{self, SAMPLED_RECORDS, Wanted, without_flickr_number};
use crate::records::container::starts_like_json;
use crate::records::json::members::members;
use crate::records::json::python::with_nulls;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Container {
    JsonLines,
    /// One JSON object that is itself the only record.
    JsonRecord,
    JsonDocument,
    Flickr,
    /// A table if it has columns, and otherwise a caption on each line.
    Lines,
}

impl Container {
    pub fn of(text: &TextStream, file: &Path, wanted: &Wanted) -> Self {
        let lines = first_lines(&text.head);
        let is_called_lines = has_extension(file, "jsonl") || has_extension(file, "ndjson");
        if !is_called_lines && !has_extension(file, "json") && !starts_like_json(&text.head) {
            let is_token =
                |line: &&str| flickr_token(line).is_some_and(|token| !token.caption.contains('\t'));
            return if most(&lines, is_token) {
                Self::Flickr
            } else {
                Self::Lines
            };
        }
        // People give either extension to either kind of JSON, so the content decides.
        let objects = lines.iter().filter(|line| is_object(line)).count();
        let has_object_lines = match &lines[..] {
            _ if is_called_lines && objects > 0 => true,
            [first, rest @ ..] if !rest.is_empty() || !text.is_short => {
                is_object(first) || first.starts_with('{') && 2 * objects > lines.len()
            }
            _ => false,
        };
        if has_object_lines || is_called_lines && !text.head.trim_start().starts_with(['[', '{']) {
            Self::JsonLines
        } else if text.is_short && is_one_record(&text.head, wanted) {
            Self::JsonRecord
        } else {
            Self::JsonDocument
        }
    }
}

/// Returns the first lines that are not blank.
pub fn first_lines(head: &str) -> Vec<&str> {
    let lines = head
        .split(['\n', '\r'])
        .filter(|line| !line.trim().is_empty());
    lines.take(SAMPLED_RECORDS).collect()
}

/// Says whether at least three quarters of the items pass the test.
pub fn most<T>(items: &[T], passes: impl Fn(&T) -> bool) -> bool {
    4 * items.iter().filter(|item| passes(item)).count() >= 3 * items.len().max(1)
}

/// Says whether an object has a caption at its top, and no list of records beside it.
fn is_one_record(json: &str, wanted: &Wanted) -> bool {
    let mut keys = Vec::new();
    let read = members(&with_nulls(json), &mut |key, value| {
        if !value.starts_with('{') {
            keys.push(path::KeyPath::of_column(0, key, Vec::new()));
        }
    });
    let holds_records = path::named(&keys, &["annotations", "data", "images"]).is_some();
    let is_object = read.is_ok() && json.trim_start().starts_with('{');
    is_object
        && !holds_records
        && wanted
            .by_name(&keys)
            .iter()
            .exactly_one()
            .is_ok_and(|path| is_no_list_of_records(path) && !is_preface(path, json, wanted))
}

/// Says whether a key such as `description` only introduces lists of captions, such as `train`. An
/// object on one line is read as it would be in JSON Lines.
fn is_preface(key: &path::KeyPath, json: &str, wanted: &Wanted) -> bool {
    let mut survey = Survey::default();
    survey.add(&path::KeyPath::default(), json);
    survey
        .seen
        .retain(|path| path.is_in_inner_list && !path.keys.starts_with(&key.keys));
    first_lines(json).len() > 1 && !wanted.by_name(&survey.seen).is_empty()
}

/// A key such as `captions` may hold the file's records, each with its image.
fn is_no_list_of_records(path: &path::KeyPath) -> bool {
    path.keys != ["captions"] && path.keys != [path::ANY_KEY]
}

/// A line such as `a.jpg#0`, a tab or a space, and a caption.
pub struct FlickrToken<'a> {
    pub image: &'a str,
    pub caption: &'a str,
}

pub fn flickr_token(line: &str) -> Option<FlickrToken<'_>> {
    let (token, caption) = line
        .split_once(['\t', ' '])
        .unwrap_or((line.trim_end(), ""));
    Some(FlickrToken {
        image: without_flickr_number(token)?,
        caption,
    })
}
