//! Telling a text file's format, and which column or key holds its captions.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use itertools::Itertools;
use tacit_domain::parse;

use super::cutter::{Cut, Cutter};
use super::input::Text;
use super::records::{Layout, flickr_token};
use super::table::{Shape, Table};
use super::{QUESTION_KEYS, json};
use crate::formats::table_reader::delimited::{self, SEPARATORS, Within};
use crate::formats::table_reader::same_name;
use crate::formats::text;

/// The likeliest first.
const CAPTION_NAMES: [&str; 15] = [
    "caption",
    "captions",
    "caption_str",
    "conversations",
    "text",
    "sentences",
    "raw",
    "alt_text",
    "txt",
    "sentence",
    "description",
    "comment",
    "output",
    "answer",
    "messages",
];
const IMAGE_NAMES: [&str; 12] = [
    "image",
    "image_url",
    "url",
    "image_path",
    "file_name",
    "image_name",
    "path",
    "filepath",
    "img",
    "coco_url",
    "flickr_original_url",
    "image_id",
];
const SAMPLED_ROWS: usize = 200;
/// No text holds it, so a table with it has one column.
const NO_SEPARATOR: u8 = 0x1F;

/// A column or key, and some of its values.
pub struct Candidate {
    pub name: String,
    pub values: Vec<String>,
}

impl Candidate {
    fn is_prose(&self) -> bool {
        let filled = self.values.iter().filter(|value| !value.trim().is_empty());
        let prose = filled.clone().filter(|value| {
            value
                .split_whitespace()
                .filter(|word| word.contains(char::is_alphabetic))
                .count()
                > 1
                && !is_image(value)
        });
        2 * prose.count() > filled.count()
    }
}

pub fn is_image(value: &str) -> bool {
    let value = value.trim();
    let value = flickr_token(value)
        .filter(|(_, rest)| rest.is_empty())
        .map_or(value, |(image, _)| image)
        .to_lowercase();
    value.starts_with("http") && value.contains("://")
        || [".jpg", ".jpeg", ".png", ".webp"]
            .iter()
            .any(|ending| value.ends_with(ending))
}

fn by_name(candidates: &[Candidate], names: &[&str]) -> Option<usize> {
    names
        .iter()
        .find_map(|name| candidates.iter().position(|own| same_name(&own.name, name)))
}

/// The one that was `asked` for, or else one with a caption's name.
pub fn named_caption(candidates: &[Candidate], asked: Option<&str>) -> Option<usize> {
    match asked {
        Some(name) => candidates
            .iter()
            .position(|own| own.name == name)
            .or_else(|| by_name(candidates, &[name])),
        None => by_name(candidates, &CAPTION_NAMES),
    }
}

/// Without a name to go by, the only one that holds prose.
pub fn caption(candidates: &[Candidate], asked: Option<&str>) -> Result<usize> {
    let names = || candidates.iter().map(|own| own.name.as_str());
    if let Some(at) = named_caption(candidates, asked) {
        return Ok(at);
    }
    match asked {
        Some(name) => {
            let numbered = name
                .parse::<usize>()
                .ok()
                .filter(|number| (1..=candidates.len()).contains(number));
            numbered
                .map(|number| number - 1)
                .ok_or_else(|| parse::unknown(name, "is not one of its columns", names()).into())
        }
        None if candidates.is_empty() => bail!("it has no column or key with text"),
        None => candidates
            .iter()
            .positions(Candidate::is_prose)
            .exactly_one()
            .map_err(|_| {
                anyhow!(
                    "cannot tell which holds the captions; give --column one of: {}",
                    names().take(50).join(", ")
                )
            }),
    }
}

pub fn image(candidates: &[Candidate]) -> Option<usize> {
    let has_images = |own: &Candidate| {
        2 * own.values.iter().filter(|value| is_image(value)).count() > own.values.len()
    };
    let named = IMAGE_NAMES
        .iter()
        .filter_map(|name| by_name(candidates, &[name]));
    named
        .clone()
        .find(|&at| has_images(&candidates[at]))
        .or_else(|| named.clone().next())
        .or_else(|| candidates.iter().position(has_images))
}

pub fn cutter(head: &[u8], reader: Text, path: &Path, asked: Option<&str>) -> Result<Cutter> {
    // Excel for Mac ends rows with a carriage return, and lines within a cell with a line feed.
    let first_end = head.iter().position(|byte| b"\r\n".contains(byte));
    let ends_in_return =
        first_end.is_some_and(|at| head[at] == b'\r' && head.get(at + 1) != Some(&b'\n'));
    let [returns, feeds] = [b'\r', b'\n'].map(|end| memchr::memchr_iter(end, head).count());
    let newline = if ends_in_return && returns > feeds {
        b'\r'
    } else {
        b'\n'
    };
    // Its last line may be cut short.
    let whole = memchr::memrchr(newline, head)
        .filter(|_| head.len() > 1 << 17)
        .map_or(head, |end| &head[..=end]);
    let text = text::lines(whole);
    let lines = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .take(SAMPLED_ROWS)
        .collect_vec();
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let has_extension = |extension| name.split('.').skip(1).contains(&extension);
    let by_line = |layout, description: &str| (Cut::Lines, layout, 0, description.to_owned());

    let (cut, layout, skipped, description) = if head.is_empty() {
        ensure!(
            !has_extension("json") && !has_extension("parquet"),
            "it is empty"
        );
        by_line(Layout::Plain, "an empty file")
    } else if json::starts_like(&text) || has_extension("json") || has_extension("jsonl") {
        let Some(keys) = json::line_keys(&lines, asked, has_extension("jsonl"))? else {
            return Ok(Cutter::document(reader, asked));
        };
        let description = format!("JSON Lines, key “{}”", keys.caption);
        by_line(Layout::Json(keys.into()), &description)
    } else if most(&lines, |line| {
        flickr_token(line).is_some_and(|(_, rest)| !rest.contains('\t'))
    }) {
        by_line(Layout::Flickr, "Flickr token file")
    } else if let Some(table) = table(&text, asked, has_extension("csv") || has_extension("tsv"))? {
        table
    } else {
        if let Some(name) = asked.filter(|&name| name != "1") {
            bail!("it is read as plain lines, so it has no column “{name}”");
        }
        by_line(Layout::Plain, "plain lines")
    };
    Cutter::new(reader, newline, cut, layout, skipped, description)
}

fn most<T>(items: &[T], holds: impl Fn(&T) -> bool) -> bool {
    4 * items.iter().filter(|item| holds(item)).count() >= 3 * items.len().max(1)
}

/// With the number of rows down to its header, and its description. `None` if it is not a table.
fn table(
    text: &str,
    asked: Option<&str>,
    is_called_one: bool,
) -> Result<Option<(Cut, Layout, usize, String)>> {
    let unfilled = |names: &[String]| {
        names
            .iter()
            .map(|name| Candidate {
                name: name.trim().into(),
                values: Vec::new(),
            })
            .collect_vec()
    };
    let score = |names: &[String]| {
        let candidates = unfilled(names);
        named_caption(&candidates, asked).map_or(0, |_| {
            1 + usize::from(names.len() > 1)
                + usize::from(by_name(&candidates, &IMAGE_NAMES).is_some())
        })
    };
    let header = delimited::find_header(text, score)
        .filter(|header| header.score > 0)
        .filter(|header| {
            let below = rows(text, header.separator, true).split_off(header.row);
            is_called_one
                || header.score == 3
                || if header.names.len() == 1 {
                    header.row == 0
                } else {
                    most(&below, |row| row.len() == header.names.len())
                }
        });

    let even = |separator: &u8| {
        let rows = rows(text, *separator, is_quoted(text, *separator));
        let width = rows
            .iter()
            .map(Vec::len)
            .counts()
            .into_iter()
            .max_by_key(|&(width, rows)| (rows, width))
            .map_or(0, |(width, _)| width);
        let is_table = width > 1 && most(&rows, |row| row.len() == width);
        // Prose has commas too, so it takes a column of something else.
        is_table
            && (is_called_one
                || *separator == b'\t'
                || columns(&rows, None).iter().any(|own| {
                    most(&own.values, |value| {
                        is_image(value) || value.trim().parse::<f64>().is_ok()
                    })
                }))
    };
    let separator = match &header {
        Some(header) if header.names.len() == 1 => NO_SEPARATOR,
        Some(header) => header.separator,
        None => {
            match SEPARATORS
                .into_iter()
                .sorted_by_key(|&separator| separator != b'\t')
                .find(even)
            {
                Some(separator) => separator,
                None if is_called_one => NO_SEPARATOR,
                None => return Ok(None),
            }
        }
    };

    let is_quoted = is_quoted(text, separator);
    let mut rows = rows(text, separator, is_quoted);
    let has_unknown_header = || {
        let is_name = |cell: &String| {
            cell.split_whitespace().count() <= 2
                && !is_image(cell)
                && cell.trim().parse::<f64>().is_err()
        };
        let heads_prose = || {
            !rows[0][0].trim().contains(' ')
                && columns(&rows[1..], None).iter().all(Candidate::is_prose)
        };
        rows.len() > 1
            && rows[0].len() >= rows[1].len()
            && rows[0].iter().all(is_name)
            && (separator != NO_SEPARATOR || heads_prose())
    };
    let header_row = header
        .map(|header| header.row)
        .or_else(|| has_unknown_header().then_some(0));
    let skipped = header_row.map_or(0, |row| row + 1).min(rows.len());
    let below = rows.split_off(skipped);
    let candidates = columns(&below, rows.last());
    let caption = if candidates.len() == 1 && asked.is_none() {
        0
    } else {
        caption(&candidates, asked)?
    };

    let kind = if separator == b'\t' { "TSV" } else { "CSV" };
    let description = match header_row {
        Some(_) => format!("{kind}, column “{}”", candidates[caption].name),
        None => format!("{kind} with no header, column {}", caption + 1),
    };
    let header = header_row.map(|_| candidates[caption].name.as_str().into());
    // Past the sample, a TSV may yet have a quoted cell.
    let shape = Shape {
        separator,
        width: candidates.len(),
        is_quoted: separator != NO_SEPARATOR || is_quoted,
    };
    let question = by_name(&candidates, &QUESTION_KEYS).filter(|&question| question != caption);
    let layout = Layout::Table(Table {
        shape,
        caption,
        image: image(&candidates),
        question,
        header,
    });
    Ok(Some((
        if shape.is_quoted {
            Cut::Quoted(shape)
        } else {
            Cut::Lines
        },
        layout,
        skipped,
        description,
    )))
}

/// Tab-separated or one-column text is taken as quoted only if all its quotes make sense so.
fn is_quoted(text: &str, separator: u8) -> bool {
    let states = text.chars().scan(Within::Start, |within, c| {
        *within = within.after(c, separator.into());
        Some(*within)
    });
    let (has_quoted, is_broken) = states.fold((false, false), |(quoted, broken), within| {
        (
            quoted || within == Within::Closed,
            broken || within == Within::Broken,
        )
    });
    !matches!(separator, b'\t' | NO_SEPARATOR) || has_quoted && !is_broken
}

fn rows(text: &str, separator: u8, is_quoted: bool) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .quoting(is_quoted)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    reader.deserialize().take(SAMPLED_ROWS).flatten().collect()
}

/// Without a header they are named by their numbers.
fn columns(rows: &[Vec<String>], header: Option<&Vec<String>>) -> Vec<Candidate> {
    let usual = rows
        .iter()
        .map(Vec::len)
        .sorted()
        .nth(rows.len() / 2)
        .unwrap_or(0);
    let column = |at: usize| Candidate {
        name: header.map_or_else(|| (at + 1).to_string(), |names| names[at].trim().into()),
        values: rows
            .iter()
            .filter_map(|row| row.get(at).cloned())
            .filter(|value| !value.is_empty())
            .collect(),
    };
    (0..header.map_or(usual, Vec::len)).map(column).collect()
}
