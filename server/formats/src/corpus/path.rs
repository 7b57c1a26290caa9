//! Chooses the path at which a file has its captions.
//!
//! A path is a list of keys, written like `regions[].phrase`. The `[]` of a list is only for the
//! reader, and `*` stands for any key. A table's column is a path of one key.

use anyhow::{Result, bail};
use itertools::Itertools;
use tacit_domain::parse;

use crate::chat::WORDS_KEYS;
use crate::records::same_name;

pub const ANY_KEY: &str = "*";
/// The choice rests on this many records.
pub const SAMPLED_RECORDS: usize = 200;
const MAX_LISTED_PATHS: usize = 50;

/// The likeliest name comes first.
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
/// In a document's other lists, prose proves nothing: authors and licences have names.
const MAIN_LISTS: [&str; 3] = ["annotations", "data", ANY_KEY];
/// An address comes before a file name, since a reviewer's browser can load it.
pub const IMAGE_NAMES: [&str; 12] = [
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
const FILE_NAMES: [&str; 8] = [
    "file_name",
    "image",
    "image_name",
    "image_path",
    "images",
    "path",
    "image_url",
    "url",
];

const IMAGE_ENDINGS: [&str; 9] = [
    ".jpg", ".jpeg", ".png", ".webp", ".jfif", ".gif", ".tif", ".tiff", ".bmp",
];

/// What to look for in a file.
#[derive(Clone, Debug, Default)]
pub enum Wanted {
    #[default]
    Captions,
    /// The text at this path, or in the column with this number, from 1.
    Column(String),
    ImageNames,
}

/// A path that was seen in a file's first records.
#[derive(Clone, Debug, Default)]
pub struct KeyPath {
    pub keys: Vec<String>,
    /// The number of keys that lead to the records in a JSON document. The rest lie within a record.
    pub depth_of_records: usize,
    /// The path as the user would write it.
    pub shown: String,
    /// The column's place, in a table or a Parquet file.
    pub column: usize,
    /// Some of the texts that stand there.
    pub values: Vec<String>,
    pub holds_conversations: bool,
    /// It leads through a list of objects within the record, as `regions[].phrase` does.
    pub is_in_inner_list: bool,
    /// It describes the file, as COCO's `info` does, and is only chosen if the user asks for it.
    pub is_metadata: bool,
}

impl KeyPath {
    pub fn of_column(column: usize, name: &str, values: Vec<String>) -> Self {
        Self {
            keys: vec![name.into()],
            shown: name.into(),
            column,
            values,
            ..Self::default()
        }
    }

    /// Returns the path one key further in.
    pub fn with_key(&self, key: &str) -> Self {
        let mut path = self.clone();
        path.is_in_inner_list |= self.shown.ends_with("[]") && !self.within_record().is_empty();
        if !path.shown.is_empty() {
            path.shown.push('.');
        }
        path.shown.push_str(key);
        path.keys.push(key.into());
        path
    }

    /// Returns the path to the items of the list that stands here.
    pub fn with_list(&self) -> Self {
        Self {
            shown: format!("{}[]", self.shown),
            ..self.clone()
        }
    }

    /// Returns the keys that lead to the records.
    pub fn to_records(&self) -> &[String] {
        &self.keys[..self.depth_of_records]
    }

    pub fn within_record(&self) -> &[String] {
        &self.keys[self.depth_of_records..]
    }

    /// Finds the paths beside this one whose names differ at most by a number, as `caption2` does.
    pub fn namesakes<'a>(&'a self, seen: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        fn without_number(key: &str) -> &str {
            key.trim_end_matches(|c: char| !c.is_alphabetic())
        }
        seen.iter().filter(move |other| {
            let last_keys = self.keys.split_last().zip(other.keys.split_last());
            last_keys.is_some_and(|((own, own_start), (key, start))| {
                let is_another = self.column != other.column || !same_name(own, key);
                let name = without_number(own);
                own_start == start
                    && is_another
                    && !name.is_empty()
                    && same_name(without_number(key), name)
            })
        })
    }

    pub fn holds_prose(&self) -> bool {
        self.holds_conversations || self.holds_mostly(is_prose)
    }

    pub fn holds_images(&self) -> bool {
        self.holds_mostly(is_image)
    }

    /// Tells whether a third or more of its texts are images' names or addresses.
    fn holds_image_names(&self) -> bool {
        3 * self.values.iter().filter(|value| is_image(value)).count() >= self.values.len()
    }

    fn holds_mostly(&self, is_of_kind: fn(&str) -> bool) -> bool {
        let filled = self.values.iter().filter(|value| !value.trim().is_empty());
        2 * filled.clone().filter(|value| is_of_kind(value)).count() > filled.count()
    }

    /// Ranks a path that ends in one of the `names`. The lowest rank is the best: a name near the top
    /// of its record, and then an early one among the `names`.
    fn rank(&self, names: &[&str]) -> Option<[usize; 3]> {
        let rank_of = |key: &String| names.iter().position(|name| same_name(key, name));
        let last = self.keys.iter().rfind(|key| *key != ANY_KEY)?;
        let ranks = self.within_record().iter().map(rank_of);
        let outermost = ranks
            .enumerate()
            .find_map(|(depth, rank)| Some([depth, rank?]));
        // Under a known name, as in `captions[].content`, a key for words counts as known too.
        let is_for_words = outermost.is_some() && WORDS_KEYS.contains(&last.as_str());
        let last_rank = rank_of(last).or(is_for_words.then_some(names.len()))?;
        let [depth, rank] = outermost.unwrap_or([0, last_rank]);
        Some([depth, rank, last_rank])
    }

    /// If the keys from `start` on begin with the `pattern`, returns this path with the pattern's `*`.
    fn fitted(&self, pattern: &[&str], start: usize, is_same: IsSame) -> Option<Fit> {
        let mut path = self.clone();
        let keys = path.keys.get_mut(start..)?;
        // The keys within a conversation's turns are not part of its path.
        if keys.len() < pattern.len() && (keys.is_empty() || !self.holds_conversations) {
            return None;
        }
        for (key, &asked) in keys.iter_mut().zip(pattern) {
            if asked == ANY_KEY {
                *key = ANY_KEY.into();
            } else if !is_same(key, asked) {
                return None;
            }
        }
        let is_whole = keys.iter().skip(pattern.len()).all(|key| key == ANY_KEY);
        Some(Fit { path, is_whole })
    }
}

type IsSame = fn(&str, &str) -> bool;

/// A path that fits what the user asked for.
struct Fit {
    path: KeyPath,
    /// The user gave all its keys, and not only the first.
    is_whole: bool,
}

fn is_prose(value: &str) -> bool {
    let mut words = value
        .split_whitespace()
        .filter(|word| word.contains(char::is_alphabetic));
    words.nth(1).is_some() && !is_image(value)
}

/// Says whether a text is an image's file name or an address.
pub fn is_image(value: &str) -> bool {
    let name = without_flickr_number(value.trim())
        .unwrap_or(value.trim())
        .to_lowercase();
    name.starts_with("http") && name.contains("://")
        || IMAGE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Returns the `a.jpg` of a Flickr token such as `a.jpg#0`.
pub fn without_flickr_number(token: &str) -> Option<&str> {
    let (image, number) = token.rsplit_once('#')?;
    (!image.is_empty() && number.parse::<u32>().is_ok()).then_some(image)
}

impl Wanted {
    /// Chooses among the paths that were `seen`. It returns at least one, and more only for a JSON
    /// document with several lists of records, such as `train` and `val`.
    pub fn choose(&self, seen: &[KeyPath]) -> Result<Vec<KeyPath>> {
        let mut chosen = match self {
            Self::Captions => at_top(seen),
            _ => Vec::new(),
        };
        if chosen.is_empty() {
            chosen = self.by_name(seen);
        }
        if let (Self::Column(asked), []) = (self, &chosen[..]) {
            chosen = numbered(seen, asked).map_or_else(Vec::new, |key| asked_for(seen, key));
            if chosen.is_empty() {
                let known = seen.iter().map(|path| path.shown.as_str());
                return Err(parse::unknown(asked, "is not one of its columns", known).into());
            }
        }
        if chosen.is_empty() {
            chosen = self.by_content(seen);
        }
        if let (Self::Captions, [path]) = (self, &chosen[..])
            && let Some(other) = path.namesakes(seen).find(|other| other.holds_prose())
        {
            bail!(
                "“{}” and “{}” may both hold captions; give one as --column, and read the file once for each",
                path.shown,
                other.shown
            );
        }
        if !chosen.is_empty() && chosen.iter().map(KeyPath::to_records).all_unique() {
            return Ok(chosen);
        }
        let mut listed = seen.iter().map(|path| &path.shown).take(MAX_LISTED_PATHS);
        match self {
            _ if seen.is_empty() => bail!("it has no column or key with text"),
            Self::ImageNames => bail!(
                "cannot tell which holds the images’ names; name it “image”. It has: {}",
                listed.join(", ")
            ),
            _ => bail!(
                "cannot tell which holds the captions; give --column one of: {}",
                listed.join(", ")
            ),
        }
    }

    /// Returns the paths that the user asked for, or else those with the likeliest known name.
    pub fn by_name(&self, seen: &[KeyPath]) -> Vec<KeyPath> {
        let names: &[&str] = match self {
            Self::Column(asked) => return asked_for(seen, asked),
            Self::Captions => &CAPTION_NAMES,
            Self::ImageNames => &FILE_NAMES,
        };
        let known = seen
            .iter()
            .filter(|path| !path.is_metadata && path.rank(names).is_some());
        distinct(
            known
                .min_set_by_key(|path| path.rank(names))
                .into_iter()
                .cloned(),
        )
    }

    /// Counts what a header names, of the wanted column and the images.
    pub fn count_known(&self, header: &[String]) -> usize {
        let path = |(column, name): (usize, &String)| KeyPath::of_column(column, name, Vec::new());
        let seen = header.iter().enumerate().map(path).collect_vec();
        usize::from(!self.by_name(&seen).is_empty())
            + usize::from(named(&seen, &IMAGE_NAMES).is_some())
    }

    /// Returns the only path with the right kind of text, if there is just one.
    fn by_content(&self, seen: &[KeyPath]) -> Vec<KeyPath> {
        let is_bare_list =
            |path: &KeyPath| seen.len() == 1 && path.keys.iter().all(|key| key == ANY_KEY);
        let fits = |path: &&KeyPath| match self {
            _ if path.is_metadata => false,
            Self::ImageNames => path.holds_images() || path.keys.is_empty(),
            // Rows such as `["a.jpg", "a cat"]` have one path for both, and names are no captions.
            _ if is_bare_list(path) && path.holds_image_names() => false,
            _ => path.holds_prose() || is_bare_list(path) && !path.values.is_empty(),
        };
        seen.iter()
            .filter(fits)
            .exactly_one()
            .into_iter()
            .cloned()
            .collect()
    }
}

/// Looks for captions among the records' own keys, in each of the file's outermost lists by itself.
/// If no list has a clear answer, it returns the rivals.
fn at_top(seen: &[KeyPath]) -> Vec<KeyPath> {
    let outermost = seen
        .iter()
        .filter(|path| !path.is_metadata && path.depth_of_records <= 1);
    let of_list = |list: &[String]| {
        let paths = outermost.clone().filter(|path| path.to_records() == list);
        at_top_of_list(list, &paths.collect_vec())
    };
    let lists = outermost.clone().map(KeyPath::to_records).unique();
    let (clear, unclear): (Vec<_>, Vec<_>) = lists.map(of_list).partition(|paths| paths.len() == 1);
    if clear.is_empty() { unclear } else { clear }.concat()
}

fn at_top_of_list(list: &[String], paths: &[&KeyPath]) -> Vec<KeyPath> {
    let paths = paths.iter().copied();
    let has_known_name = |path: &&KeyPath| {
        let has_no_text = path.within_record().is_empty() && path.values.is_empty();
        // In a COCO file this describes the photo's source, and is no caption.
        let is_about_image = path.keys == ["images", "description"];
        matches!(path.rank(&CAPTION_NAMES), Some([0, ..])) && !has_no_text && !is_about_image
    };
    let known = paths.clone().filter(has_known_name).cloned().collect_vec();
    let is_main = list.iter().all(|key| MAIN_LISTS.contains(&key.as_str()));
    let is_prose_at_top =
        |path: &KeyPath| path.within_record().len() <= 1 && path.holds_mostly(is_prose);
    if !known.is_empty() || !is_main || !paths.clone().any(is_prose_at_top) {
        return Wanted::Captions.by_name(&known);
    }
    // Beside a title, a list such as `regions` is as likely to hold the captions.
    let is_rival =
        |path: &&KeyPath| is_prose_at_top(path) || path.is_in_inner_list && path.holds_prose();
    paths.filter(is_rival).cloned().collect()
}

/// Finds what the user means. They may leave out the keys that lead to the records, or any first keys.
/// If they leave out the last keys, the usual rule chooses among the rest.
fn asked_for(seen: &[KeyPath], asked: &str) -> Vec<KeyPath> {
    let without_lists = asked.replace("[]", "");
    let keys = without_lists
        .split('.')
        .filter(|key| !key.is_empty())
        .collect_vec();
    let deepest = seen.iter().map(|path| path.keys.len()).max().unwrap_or(0);
    let comparisons: [IsSame; 2] = [|key, asked| key == asked, same_name];
    for start in [None].into_iter().chain((0..=deepest).map(Some)) {
        // A column's name may itself hold a dot.
        for (pattern, is_same) in [&[asked], &keys[..]]
            .into_iter()
            .cartesian_product(comparisons)
        {
            let fit = |path: &KeyPath| {
                path.fitted(pattern, start.unwrap_or(path.depth_of_records), is_same)
            };
            let (whole, partial): (Vec<_>, Vec<_>) =
                seen.iter().filter_map(fit).partition(|fit| fit.is_whole);
            if !whole.is_empty() {
                let paths = whole.into_iter().map(|fit| fit.path);
                let outermost = paths.min_set_by_key(|path| path.depth_of_records);
                return distinct(outermost.into_iter());
            }
            if !partial.is_empty() {
                let paths = partial.into_iter().map(|fit| fit.path).collect_vec();
                return Wanted::Captions.choose(&paths).unwrap_or(paths);
            }
        }
    }
    Vec::new()
}

/// Returns the name of the column, or of the record's key, that has this number.
fn numbered<'a>(seen: &'a [KeyPath], number: &str) -> Option<&'a str> {
    let last = seen.iter().rfind(|path| !path.is_metadata)?;
    let beside = seen
        .iter()
        .filter(|path| path.to_records() == last.to_records());
    let mut keys = beside
        .filter_map(|path| path.within_record().first())
        .dedup();
    keys.nth(number.parse::<usize>().ok()?.checked_sub(1)?)
        .map(String::as_str)
}

/// Keeps the first of the paths that differ only in letter case.
fn distinct(paths: impl Iterator<Item = KeyPath>) -> Vec<KeyPath> {
    paths
        .unique_by(|path| path.keys.join(".").to_lowercase())
        .collect()
}

/// Finds the path that has the earliest of these names as its only key within the record.
pub fn named<'a>(seen: &'a [KeyPath], names: &[&str]) -> Option<&'a KeyPath> {
    let has_name =
        |path: &KeyPath, name| matches!(path.within_record(), [key] if same_name(key, name));
    names
        .iter()
        .find_map(|name| seen.iter().find(|path| has_name(path, name)))
}

/// Finds where the records name their images.
pub fn of_images(seen: &[KeyPath]) -> Option<&KeyPath> {
    let holds_images = |path: &&KeyPath| path.holds_images();
    let mut known = IMAGE_NAMES.iter().filter_map(|name| named(seen, &[name]));
    let known_with_images = known.clone().find(holds_images);
    known_with_images
        .or_else(|| known.next())
        .or_else(|| seen.iter().find(holds_images))
}
