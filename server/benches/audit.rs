//! `tacit audit` against DuckDB and ripgrep, on the same files in one run. `docs/performance.md` says
//! how to run it.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::Value;
use tacit_domain::results::PAPER_TYPES;
use tacit_formats::corpus::{Caption, Corpus, Sink, Wanted};

const ROW_GROUP: usize = 250_000;
const ROW_GROUPS: usize = 20;
const RUNS: usize = 5;
const PATTERNS: [&str; 4] = [
    r"\b(on\s+top\s+of|under|left\s+of|right\s+of)\b",
    r"\b(two|three|four|five|six|seven|eight|nine|ten|[2-9]|10)\b",
    r"\bnot\b|n['’]t\b",
    r"\b(before|after)\b",
];
/// It times its own query, so that starting Python is not held against DuckDB.
const DUCKDB: &str = "import duckdb, sys, time
counts = ', '.join(['count(*) FILTER (regexp_matches(caption, ?, $$i$$))'] * 4)
duckdb.execute('SET enable_progress_bar = false')
start = time.perf_counter()
row = duckdb.execute(f'SELECT {counts} FROM read_parquet(?)', sys.argv[2:] + sys.argv[1:2]).fetchone()
print(time.perf_counter() - start, *row)";

struct Run {
    seconds: f64,
    /// The number of hits of each type.
    hits: Vec<u64>,
}

struct Texts(Vec<String>);

impl Sink for Texts {
    fn take(&mut self, caption: &Caption<'_>) {
        self.0.push(caption.text.split_whitespace().join(" "));
    }
}

fn main() -> Result<()> {
    let files: Vec<PathBuf> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .map(Into::into)
        .collect();
    ensure!(!files.is_empty(), "name the corpora to draw captions from");
    let (sinks, _) = Corpus {
        files,
        wanted: Wanted::Captions,
        encoding: None,
        threads: 1,
    }
    .scan(|| Texts(Vec::new()), Arc::new(drop))?;
    let folder = tempfile::tempdir()?;
    let [lines, table] = ["captions.txt", "captions.parquet"].map(|name| folder.path().join(name));
    write(&sinks[0].0, &lines, &table)?;

    compare("Parquet", || tacit(&[&table]), "DuckDB", || duckdb(&table))?;
    compare(
        "plain lines",
        || tacit(&[&lines]),
        "ripgrep",
        || ripgrep(&lines),
    )?;
    for (name, file) in [("Parquet", &table), ("plain lines", &lines)] {
        let copies = (0..10)
            .map(|at| file.with_file_name(format!("{at} {name}")))
            .collect_vec();
        copies
            .iter()
            .try_for_each(|copy| std::fs::hard_link(file, copy))?;
        let copies = copies.iter().map(PathBuf::as_path).collect_vec();
        let [once, tenfold] = [1, 10].map(|times| median(|| tacit(&copies[..times])));
        println!(
            "{name}: ten times the input takes {:.1} times as long",
            tenfold?.seconds / once?.seconds
        );
    }
    Ok(())
}

fn write(texts: &[String], lines: &Path, table: &Path) -> Result<()> {
    let mut lines = BufWriter::new(File::create(lines)?);
    let mut rng = StdRng::seed_from_u64(0);
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false)
        .build();
    let schema = parse_message_type("message captions { required binary caption (UTF8); }")?;
    let mut table =
        SerializedFileWriter::new(File::create(table)?, schema.into(), properties.into())?;
    for _ in 0..ROW_GROUPS {
        let drawn = (0..ROW_GROUP)
            .filter_map(|_| texts.choose(&mut rng))
            .collect_vec();
        drawn
            .iter()
            .try_for_each(|text| writeln!(lines, "{text}"))?;
        let mut group = table.next_row_group()?;
        let mut column = group.next_column()?.context("the schema has a column")?;
        let values = drawn
            .iter()
            .map(|text| ByteArray::from(text.as_str()))
            .collect_vec();
        column
            .typed::<ByteArrayType>()
            .write_batch(&values, None, None)?;
        column.close()?;
        group.close()?;
    }
    table.close()?;
    Ok(lines.into_inner()?.sync_all()?)
}

fn compare(
    format: &str,
    ours: impl Fn() -> Result<Run>,
    rival: &str,
    theirs: impl Fn() -> Result<Run>,
) -> Result<()> {
    let Run {
        seconds: our_time,
        hits: our_hits,
    } = median(ours)?;
    let Run {
        seconds: their_time,
        hits: their_hits,
    } = median(theirs)?;
    println!(
        "{format}: Tacit {our_time:.2} s, {rival} {their_time:.2} s, {:.1} times as fast; hits {our_hits:?} and {their_hits:?}",
        their_time / our_time
    );
    // The rivals end a word at any letter that is not ASCII, so they find "2" in "é2".
    let agree = our_hits
        .iter()
        .zip(&their_hits)
        .all(|(ours, theirs)| 1_000 * ours.abs_diff(*theirs) <= *ours);
    ensure!(
        agree,
        "the counts differ by more than word boundaries explain"
    );
    Ok(())
}

fn median(run: impl Fn() -> Result<Run>) -> Result<Run> {
    let mut runs: Vec<_> = (0..RUNS).map(|_| run()).try_collect()?;
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Ok(runs.swap_remove(RUNS / 2))
}

fn output(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// `TACIT_BIN` names another build to measure, such as an earlier release.
fn tacit(files: &[&Path]) -> Result<Run> {
    let binary =
        std::env::var_os("TACIT_BIN").unwrap_or_else(|| env!("CARGO_BIN_EXE_tacit").into());
    let start = Instant::now();
    let figures: Value = serde_json::from_str(&output(
        Command::new(binary).args(["audit", "--json"]).args(files),
    )?)?;
    Ok(Run {
        seconds: start.elapsed().as_secs_f64(),
        hits: PAPER_TYPES
            .iter()
            .filter_map(|name| figures["types"][name]["hits"].as_u64())
            .collect(),
    })
}

fn duckdb(file: &Path) -> Result<Run> {
    let printed = output(
        Command::new("python3")
            .args(["-c", DUCKDB])
            .arg(file)
            .args(PATTERNS),
    )?;
    let (seconds, hits) = printed
        .lines()
        .last()
        .and_then(|line| line.split_once(' '))
        .context("DuckDB printed no counts")?;
    Ok(Run {
        seconds: seconds.parse()?,
        hits: hits.split_whitespace().map(str::parse).try_collect()?,
    })
}

/// Runs four searches at once, with ASCII word boundaries, since Unicode ones slow it twentyfold.
fn ripgrep(file: &Path) -> Result<Run> {
    let start = Instant::now();
    let search = |pattern: &str| {
        Command::new("rg")
            .arg("-ic")
            .arg(pattern.replace(r"\b", r"(?-u:\b)"))
            .arg(file)
            .stdout(Stdio::piped())
            .spawn()
    };
    let mut hits = Vec::new();
    for search in PATTERNS.map(search) {
        hits.push(
            String::from_utf8(search.context("cannot run rg")?.wait_with_output()?.stdout)?
                .trim()
                .parse()?,
        );
    }
    Ok(Run {
        seconds: start.elapsed().as_secs_f64(),
        hits,
    })
}
