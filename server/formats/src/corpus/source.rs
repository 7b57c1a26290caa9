//! An open file of any container, as a series of tasks that any thread can carry out.

use std::io::{self, BufRead, BufReader, Seek};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::caption::{Caption, Output, Sink};
use super::chunk::{self, Chunk, Items};
use super::container::{Container, first_lines, flickr_token};
use super::input::{Input, Progress, STDIN, TextStream, has_extension};
use super::json::document::{Choice, JsonChunk};
use super::json::record::Selector;
use super::json::survey::Survey;
use super::parquet::columns::ChosenColumn;
use super::parquet::groups::{Group, Groups};
use super::path::{self, SAMPLED_RECORDS, Wanted};
use super::shard;
use super::table::header;
use super::table::rows::Columns;
use crate::records::fault::Fault;
use crate::records::lines::Lines;
use crate::records::table::rows::RowReader;
use crate::records::{Column, arrow};
use crate::slice::Slice;
use crate::text::Decoding;

/// What is asked of a file.
pub struct Request {
    pub wanted: Wanted,
    /// As in [`Sink::COLUMNS`].
    pub columns: Option<&'static [Column]>,
    pub decoding: Decoding,
    pub progress: Progress,
}

impl Request {
    pub fn columns(&self) -> &'static [Column] {
        self.columns.unwrap_or_default()
    }
}

/// How to read the chunk that has just been cut, or a part of a Parquet file.
#[derive(Clone)]
pub enum Task {
    PlainLines,
    FlickrLines,
    JsonLines(Arc<Selector>),
    JsonRecords(Arc<Selector>),
    Rows(Arc<Columns>),
    RowGroup(Group),
}

impl Task {
    pub fn run(&self, chunk: &Chunk, output: &mut Output<'_, impl Sink>) -> Result<()> {
        match self {
            Self::PlainLines => chunk.each(|line| {
                output.give(&output.caption(line.number, line.text));
                Ok(())
            }),
            Self::FlickrLines => chunk.read("line", output, |line, output| {
                let token = flickr_token(line.text)
                    .ok_or_else(|| Fault::Other("it does not start with name#number".into()))?;
                output.give(&Caption {
                    image: token.image,
                    ..output.caption(line.number, token.caption)
                });
                Ok(())
            }),
            Self::JsonLines(selector) => {
                chunk.read("line", output, |line, output| selector.read(line, output))
            }
            Self::JsonRecords(selector) => chunk.read("record", output, |record, output| {
                selector.read(record, output)
            }),
            Self::Rows(columns) => columns.read(chunk, output),
            Self::RowGroup(group) => group.read(output),
        }
    }
}

enum Tasks {
    Lines(Lines, Task),
    Rows(Box<RowReader>, Arc<Columns>),
    JsonChunks(Items<JsonChunk>),
    RowGroups(Groups),
}

impl Tasks {
    fn of_chunks(chunks: Items<Chunk>, selector: Arc<Selector>) -> Self {
        Self::JsonChunks(Box::new(chunks.map(move |chunk| {
            let selector = Arc::clone(&selector);
            chunk.map(|chunk| JsonChunk { chunk, selector })
        })))
    }
}

pub struct Source {
    tasks: Tasks,
    /// The container and the captions' path, in words.
    pub description: String,
}

impl Source {
    pub fn open(file: &Path, request: &Request) -> Result<Self> {
        let Request {
            wanted,
            decoding,
            progress,
            ..
        } = request;
        if file.is_dir() {
            return Self::of_shard(shard::of_folder(file, decoding)?, wanted);
        }
        match Input::open(file, decoding, progress.clone())? {
            Input::Tar(stream) => Self::of_shard(shard::of_tar(stream, decoding), wanted),
            Input::Arrow(stream) => {
                let chunks = chunk::of_objects(arrow::rows(stream)?);
                Self::of_records(chunks, wanted, "Arrow", "it has no rows")
            }
            Input::Parquet(slice) => Self::of_parquet(slice, request),
            Input::Text(text) if text.head.is_empty() => {
                ensure!(
                    !["json", "parquet", "arrow", "tar"]
                        .iter()
                        .any(|kind| has_extension(file, kind)),
                    "it is empty"
                );
                Ok(Self::by_lines(text, Task::PlainLines, "an empty file"))
            }
            Input::Text(text) => match Container::of(&text, file, wanted) {
                Container::JsonLines => Self::of_json_lines(text, wanted),
                Container::JsonRecord => {
                    let head = text.head.replace(['\n', '\r'], " ");
                    let reader = Box::new(io::Cursor::new(head.clone()));
                    Self::of_json_lines(
                        TextStream {
                            head,
                            reader,
                            ..text
                        },
                        wanted,
                    )
                }
                Container::JsonDocument => Self::of_document(text.reader, file, wanted, decoding),
                Container::Flickr => {
                    Ok(Self::by_lines(text, Task::FlickrLines, "Flickr token file"))
                }
                Container::Lines => Self::of_table_or_lines(text, file, request),
            },
        }
    }

    fn by_lines(text: TextStream, task: Task, description: &str) -> Self {
        Self {
            tasks: Tasks::Lines(text.into_lines(), task),
            description: description.into(),
        }
    }

    fn of_json_lines(text: TextStream, wanted: &Wanted) -> Result<Self> {
        let mut survey = Survey::default();
        for line in first_lines(&text.head) {
            if line.trim_start().starts_with(['{', '[', '"']) {
                survey.add(&path::KeyPath::default(), line);
            }
        }
        let (selector, choice) = survey.selector(wanted)?;
        Ok(Self::by_lines(
            text,
            Task::JsonLines(selector),
            &format!("JSON Lines, {choice}"),
        ))
    }

    fn of_document(
        mut text: Box<dyn BufRead + Send>,
        file: &Path,
        wanted: &Wanted,
        decoding: &Decoding,
    ) -> Result<Self> {
        let choice = if file != Path::new(STDIN) && file.is_file() {
            let Input::Text(mut again) = Input::open(file, decoding, Arc::new(drop))? else {
                bail!("it has changed while it was read");
            };
            Choice::make(&mut again.reader, wanted)?
        } else {
            // A document is read twice, so a stream has to be stored first.
            let mut stored = BufReader::new(tempfile::tempfile()?);
            io::copy(&mut text, stored.get_mut())?;
            stored.rewind()?;
            let choice = Choice::make(&mut stored, wanted)?;
            stored.rewind()?;
            text = Box::new(stored);
            choice
        };
        Ok(Self {
            description: choice.description.clone(),
            tasks: Tasks::JsonChunks(choice.chunks(text)),
        })
    }

    fn of_parquet(file: Slice, request: &Request) -> Result<Self> {
        let column = ChosenColumn::open(file, &request.wanted)?;
        let description = format!("Parquet, column “{}”", column.path.shown);
        // A conversation spans several columns, so it is put together as JSON and read as that.
        let tasks = if request.columns.is_some() || column.path.holds_conversations {
            let (selector, rows) =
                column.into_records(request.columns(), Arc::clone(&request.progress))?;
            Tasks::of_chunks(chunk::of_objects(rows), selector.into())
        } else {
            Tasks::RowGroups(Groups::new(column, Arc::clone(&request.progress)))
        };
        Ok(Self { tasks, description })
    }

    fn of_table_or_lines(text: TextStream, file: &Path, request: &Request) -> Result<Self> {
        let wanted = &request.wanted;
        let is_called_table = has_extension(file, "csv") || has_extension(file, "tsv");
        let Some(table) = header::find(&text.head, wanted, request.columns(), is_called_table)?
        else {
            if let Wanted::Column(name) = wanted {
                ensure!(
                    name == "1",
                    "it is read as plain lines, so it has no column “{name}”"
                );
            }
            return Ok(Self::by_lines(text, Task::PlainLines, "plain lines"));
        };
        let mut rows = RowReader::new(text.into_lines(), table.columns.layout.shape);
        rows.skip_rows(table.heading_rows)?;
        Ok(Self {
            tasks: Tasks::Rows(rows.into(), table.columns.into()),
            description: table.description,
        })
    }

    fn of_shard(chunks: Items<Chunk>, wanted: &Wanted) -> Result<Self> {
        let if_empty = "it is not a WebDataset shard, where an image and its text follow one another; unpack it";
        Self::of_records(chunks, wanted, "WebDataset shard", if_empty)
    }

    /// Reads a container whose records have been turned into JSON.
    fn of_records(
        mut chunks: Items<Chunk>,
        wanted: &Wanted,
        container: &str,
        if_empty: &'static str,
    ) -> Result<Self> {
        let first = chunks.next().transpose()?.unwrap_or_default();
        let mut survey = Survey::default();
        first.each(|sample| {
            if sample.number <= SAMPLED_RECORDS as u64 {
                survey.add(&path::KeyPath::default(), sample.text);
            }
            Ok(())
        })?;
        ensure!(!survey.seen.is_empty(), if_empty);
        let (selector, choice) = survey.selector(wanted)?;
        let chunks = Box::new([Ok(first)].into_iter().chain(chunks));
        Ok(Self {
            tasks: Tasks::of_chunks(chunks, selector),
            description: format!("{container}, {choice}"),
        })
    }

    /// Fills the chunk with the next records, and returns how to read them. It returns `None` at the
    /// end of the file.
    pub fn next_task(&mut self, chunk: &mut Chunk) -> Result<Option<Task>> {
        chunk.clear();
        let task = match &mut self.tasks {
            Tasks::RowGroups(groups) => return Ok(groups.next().map(Task::RowGroup)),
            Tasks::JsonChunks(chunks) => {
                return Ok(chunks.next().transpose()?.map(|records| {
                    *chunk = records.chunk;
                    Task::JsonRecords(records.selector)
                }));
            }
            Tasks::Lines(lines, task) => {
                chunk.fill_with_lines(lines)?;
                task.clone()
            }
            Tasks::Rows(rows, columns) => {
                chunk.fill_with_rows(rows)?;
                Task::Rows(Arc::clone(columns))
            }
        };
        Ok((!chunk.is_empty()).then_some(task))
    }
}
