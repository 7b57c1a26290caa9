//! The files in a report's `data` folder, from which its figures can be computed again.

use std::collections::HashMap;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tacit_domain::change::amendment::DatedAmendment;
use tacit_domain::collect::submission::Status;
use tacit_domain::id::CaptionId;
use tacit_domain::images::{Digest, comparable_name};
use tacit_domain::limit::{REPORT_FILE, REPORT_SUMMARY, STUDY_FILE, at_most};
use tacit_domain::models::Outcome;
use tacit_domain::objects::SetObjects;
use tacit_domain::parse::Invalid;
use tacit_domain::review::label::{Reason, Verdict};
use tacit_domain::study::StudySpec;
use tacit_domain::study::plan::FrozenPlan;
use tacit_domain::tags::TagName;
use tacit_domain::type_name::TypeName;

use super::checksums::CheckedReader;
use super::manifest::Manifest;
use crate::records::table;
use crate::study::study_file;
use crate::table_writer::{guarded, unguarded};

pub const MANIFEST: &str = "data/report.json";
pub const STUDY: &str = "data/study.toml";
pub const RESULTS: &str = "data/results.json";
pub const REQUESTS: &str = "data/requests.jsonl";
pub const OBJECTS: &str = "data/objects.json";
pub const PLAN: &str = "data/plan.json";
pub const PLAN_DOCUMENT: &str = "plan.md";
pub const AMENDMENTS: &str = "data/changes.jsonl";

/// Text that a person typed. A file has it in a form that no spreadsheet takes for a formula.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Text(pub String);

impl From<String> for Text {
    fn from(written: String) -> Self {
        Self(unguarded(&written).into())
    }
}

impl From<Text> for String {
    fn from(Text(text): Text) -> Self {
        guarded(&text)
    }
}

impl Text {
    pub fn keywords(&self) -> Vec<String> {
        self.0.split_terminator(',').map(String::from).collect()
    }
}

/// A row of one of the CSV files, as it is read back. The service's `results/outgoing` has the columns that are written.
pub trait Record {
    const PATH: &str;
}

#[derive(Serialize, Deserialize)]
pub struct CaptionRecord {
    pub caption_id: CaptionId,
    pub condition: Text,
    pub image: Text,
    pub caption: Text,
    pub words: usize,
    pub worker: String,
    pub model: Option<Text>,
    pub breaks_length_rule: bool,
    /// Workers with the same number captioned the same photos.
    pub batch: i64,
    pub sample_seed: CaptionId,
}

impl Record for CaptionRecord {
    const PATH: &str = "data/captions.csv";
}

#[derive(Serialize, Deserialize)]
pub struct HitRecord {
    pub caption_id: CaptionId,
    #[serde(rename = "type")]
    pub type_name: Text,
    pub keywords: Text,
    pub label: Option<Verdict>,
    pub queue_place: i64,
    pub draw: usize,
}

impl Record for HitRecord {
    const PATH: &str = "data/hits.csv";
}

/// A label or a ruling that has not been taken back. A hit's are in the order in which they were given.
#[derive(Serialize, Deserialize)]
pub struct LabelRecord {
    pub caption_id: CaptionId,
    #[serde(rename = "type")]
    pub type_name: Text,
    pub reviewer: Text,
    pub label: Verdict,
    pub reason: Option<Reason>,
    pub keywords: Text,
    pub ruling: bool,
    /// It is neither replaced nor lapsed. The first format has no other labels.
    #[serde(default = "always")]
    pub holds: bool,
}

fn always() -> bool {
    true
}

impl Record for LabelRecord {
    const PATH: &str = "data/labels.csv";
}

#[derive(Deserialize)]
pub struct PhotoRecord {
    pub image: Text,
    /// This is of the file as it was imported.
    pub sha256: Option<Digest>,
    pub licence: Option<Text>,
    pub source: Option<Text>,
}

impl Record for PhotoRecord {
    const PATH: &str = "data/photos.csv";
}

/// One submission. It lets a reader check the attrition, the time and the pay, and is not stored by a load.
#[derive(Deserialize)]
pub struct WorkerRecord {
    pub worker: String,
    pub condition: Text,
    pub status: Status,
    pub seconds: Option<u32>,
    pub base: String,
    pub bonus: String,
    pub currency: String,
    /// How many of its captions are analysed. The first format does not say.
    #[serde(default)]
    pub captions: Option<usize>,
}

impl Record for WorkerRecord {
    const PATH: &str = "data/workers.csv";
}

/// A request to a model. It has a `condition` if it asked for a caption, and a `type` if for a verdict.
#[derive(Serialize, Deserialize)]
pub struct RequestRecord {
    pub model: String,
    pub model_id: String,
    pub condition: Option<String>,
    pub image: Option<String>,
    pub caption_id: Option<CaptionId>,
    #[serde(rename = "type")]
    pub type_name: Option<TypeName>,
    pub keywords: Option<Vec<String>>,
    pub prompt: String,
    pub settings: String,
    pub raw_reply: String,
    pub outcome: Outcome,
    pub prediction: Option<Verdict>,
    pub prompt_tokens: Option<usize>,
    pub completion_tokens: Option<usize>,
    pub made_at: String,
}

/// All that is loaded of a report.
pub struct ReportData {
    pub manifest: Manifest,
    pub spec: StudySpec,
    pub results: Value,
    pub photos: Vec<PhotoRecord>,
    pub captions: Vec<CaptionRecord>,
    pub hits: Vec<HitRecord>,
    pub labels: Vec<LabelRecord>,
    pub requests: Vec<RequestRecord>,
    pub workers: Vec<WorkerRecord>,
    pub amendments: Vec<DatedAmendment>,
    pub objects: Option<SetObjects>,
    pub frozen_plan: Option<FrozenPlan>,
    /// The values of the manifest's tag, by their photos' names.
    pub tag_values: HashMap<String, String>,
    /// The whole folder, with the tables and the texts.
    pub files: CheckedReader,
}

impl ReportData {
    pub fn read(folder: &Path) -> Result<Self, Invalid> {
        let files = CheckedReader::open(folder)?;
        let manifest: Manifest = read_json(&files, MANIFEST)?;
        manifest.check().map_err(in_file(MANIFEST))?;
        let amendments = if !manifest.is_first_format() {
            read_lines(&files, AMENDMENTS)?
        } else if files.read_unchecked(AMENDMENTS).is_some() {
            return Err(Invalid(format!(
                "{MANIFEST} names the format of Tacit 0.2.0, which wrote no {AMENDMENTS}. The report has been edited; get the original"
            )));
        } else {
            Vec::new()
        };
        let spec = study_file::read(&files.read(STUDY, STUDY_FILE)?)
            .map_err(in_file(STUDY))?
            .spec;
        manifest.check_baseline(&spec).map_err(in_file(MANIFEST))?;
        let tag_values = manifest
            .by
            .as_deref()
            .map(|tag| read_tag(&files, tag))
            .transpose()?
            .unwrap_or_default();
        Ok(Self {
            tag_values,
            objects: read_if_listed(&files, OBJECTS)?,
            frozen_plan: read_if_listed(&files, PLAN)?,
            manifest,
            results: read_json(&files, RESULTS)?,
            spec,
            photos: read_csv(&files)?,
            captions: read_csv(&files)?,
            hits: read_csv(&files)?,
            labels: read_csv(&files)?,
            requests: read_lines(&files, REQUESTS)?,
            workers: read_csv(&files)?,
            amendments,
            files,
        })
    }
}

fn read_if_listed<T: DeserializeOwned>(
    files: &CheckedReader,
    path: &'static str,
) -> Result<Option<T>, Invalid> {
    if !files.lists(path) {
        return Ok(None);
    }
    serde_json::from_slice(&files.read(path, REPORT_FILE)?).map_err(in_file(path))
}

fn read_tag(files: &CheckedReader, tag: &str) -> Result<HashMap<String, String>, Invalid> {
    let column = tag.parse::<TagName>().map_err(in_file(MANIFEST))?.column();
    let rows: Vec<HashMap<String, Text>> =
        table::deserialize(files.read(PhotoRecord::PATH, REPORT_FILE)?)
            .map_err(in_file(PhotoRecord::PATH))?;
    let entry = |mut row: HashMap<String, Text>| {
        Some((
            comparable_name(&row.remove("image")?.0),
            row.remove(&column).filter(|value| !value.0.is_empty())?.0,
        ))
    };
    Ok(rows.into_iter().filter_map(entry).collect())
}

fn read_lines<T: DeserializeOwned>(
    files: &CheckedReader,
    path: &'static str,
) -> Result<Vec<T>, Invalid> {
    let lines = files.read(path, REPORT_FILE)?;
    let records = serde_json::Deserializer::from_slice(&lines).into_iter();
    records.collect::<Result<_, _>>().map_err(in_file(path))
}

fn read_json<T: DeserializeOwned>(files: &CheckedReader, path: &'static str) -> Result<T, Invalid> {
    let json = files.read(path, REPORT_SUMMARY)?;
    check_parsed_size(&json).map_err(in_file(path))?;
    serde_json::from_slice(&json).map_err(in_file(path))
}

/// Counts before parsing, because a small object takes a hundred times the room of its text.
fn check_parsed_size(json: &[u8]) -> Result<(), Invalid> {
    const MAX_OBJECTS: usize = 200_000;
    const MAX_VALUES: usize = 1_000_000;
    let (mut objects, mut values) = (0, 0);
    let mut is_in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => {
                bytes.next();
            }
            b'{' | b'[' | b',' if !is_in_string => {
                objects += usize::from(*byte == b'{');
                values += 1;
            }
            _ => {}
        }
    }
    at_most(objects, MAX_OBJECTS, "objects")?;
    at_most(values, MAX_VALUES, "values")
}

fn read_csv<R: Record + DeserializeOwned>(files: &CheckedReader) -> Result<Vec<R>, Invalid> {
    let content = files.read(R::PATH, REPORT_FILE)?;
    table::deserialize(content).map_err(in_file(R::PATH))
}

fn in_file<E: std::fmt::Display>(path: &'static str) -> impl Fn(E) -> Invalid {
    move |error| Invalid(format!("{path}: {error}"))
}
