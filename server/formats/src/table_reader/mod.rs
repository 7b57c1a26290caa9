//! The one reader of tables: CSV with any usual separator and encoding, and Excel workbooks.
//!
//! Columns are found by name, in any letter case and order, below whatever titles come first. Blank
//! rows are left out. What cannot be read for certain is named by its line, and never guessed.

pub mod delimited;
mod record;
mod rows;
mod workbook;
mod workbook_size;

use std::fmt::Display;

use itertools::Itertools;
use tacit_domain::limit::{TABLE_FILE, TABLE_ROWS, at_most};
use tacit_domain::parse::Invalid;
use tacit_domain::words::{self, plural};

use self::record::{LONGEST_LINE, Record, Records};
pub use self::rows::{Row, Rows};
pub use self::workbook::as_csv as workbook_as_csv;
use super::table_writer::unguarded;
use super::text::Decoding;

#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    /// The first is its name, and the others are accepted too.
    names: &'a [&'a str],
    is_required: bool,
    /// This follows the complaint that the column is missing.
    advice: &'a str,
}

impl<'a> Column<'a> {
    pub const fn required(names: &'a [&'a str]) -> Self {
        Self {
            names,
            is_required: true,
            advice: "",
        }
    }

    pub const fn optional(names: &'a [&'a str]) -> Self {
        Self {
            names,
            is_required: false,
            advice: "",
        }
    }

    pub const fn with_advice(self, advice: &'a str) -> Self {
        Self { advice, ..self }
    }

    /// Returns the places in `header` of the first of its names that is there.
    fn places(&self, header: &[String]) -> Vec<usize> {
        let named = |name: &&str| {
            header
                .iter()
                .positions(|heading| same_name(heading, name))
                .collect_vec()
        };
        self.names
            .iter()
            .map(named)
            .find(|places| !places.is_empty())
            .unwrap_or_default()
    }
}

/// Compares two names by their letters and digits alone, so that "Caption ID" is `caption_id`.
pub fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
    }
    letters(words::truncate(a, 100)).eq(letters(b))
}

/// A row of a file that may have no header.
pub struct BareRow {
    pub line: usize,
    /// The cells up to the last that is filled.
    pub cells: Vec<String>,
}

pub struct BareRows(Box<dyn Iterator<Item = Result<BareRow, Invalid>>>);

impl BareRows {
    /// Parses the rows below the headings, which `count_headings` finds among the first rows. With
    /// each row, `parse` is given the cells of the last heading.
    pub fn parse<T>(
        mut self,
        count_headings: impl FnOnce(&[BareRow]) -> usize,
        parse: impl Fn(&[String], &BareRow) -> Result<T, Invalid>,
    ) -> Result<Vec<T>, Invalid> {
        const MAX_HEADINGS: usize = 1_000;
        let first: Vec<_> = self.0.by_ref().take(MAX_HEADINGS).try_collect()?;
        let headings = count_headings(&first);
        let header = first[..headings].last().map(|row| row.cells.clone());
        let header = header.unwrap_or_default();
        let mut complaints = Complaints::default();
        let mut parsed = Vec::new();
        for row in first.into_iter().skip(headings).map(Ok).chain(self.0) {
            complaints.stop_if_many()?;
            let row = row?;
            parsed.extend(complaints.check(row.line, parse(&header, &row)));
        }
        complaints.finish().map(|()| parsed)
    }
}

pub fn is_workbook(file: &[u8]) -> bool {
    file.starts_with(b"PK\x03\x04") || file.starts_with(workbook::OLD_EXCEL)
}

/// Reads the header, and leaves the rows to be read as they are asked for.
pub fn open<const N: usize>(
    file: &[u8],
    columns: &[Column<'_>; N],
    decoding: &Decoding,
) -> Result<Rows<N>, Invalid> {
    let required = || columns.iter().filter(|column| column.is_required);
    // A title may hold one of the names, but not all of them.
    let score = |fields: &[String]| {
        required()
            .filter(|column| !column.places(fields).is_empty())
            .count()
    };
    let records = records(file, &score, required().count(), decoding)?;
    rows(
        records.rows.skip(records.titles),
        columns,
        may_be_guarded(file),
    )
}

/// Tells an export that `--raw` wrote from any other, which has the byte-order mark or has been
/// through a spreadsheet.
pub fn may_be_guarded(file: &[u8]) -> bool {
    !str::from_utf8(file).is_ok_and(|text| !text.starts_with('\u{feff}') && text.ends_with("\r\n"))
}

/// Reads a file that may have no header. `score` says how well a row has been cut into cells.
/// Cells are cleaned, and empty rows are left out.
pub fn without_header(
    file: &[u8],
    score: impl Fn(&[String]) -> usize,
    decoding: &Decoding,
) -> Result<BareRows, Invalid> {
    let mut records = records(file, &score, 1, decoding)?.rows;
    let mut complaints = Complaints::default();
    let mut next_row = move || {
        for Record { line, fields } in records.by_ref() {
            complaints.stop_if_many()?;
            let fields = complaints.check(line, fields).unwrap_or_default();
            let mut cells = fields.iter().map(|cell| words::clean(cell)).collect_vec();
            while cells.pop_if(|cell| cell.is_empty()).is_some() {}
            if !cells.is_empty() {
                return Ok(Some(BareRow { line, cells }));
            }
        }
        std::mem::take(&mut complaints).finish().map(|()| None)
    };
    Ok(BareRows(Box::new(std::iter::from_fn(move || {
        next_row().transpose()
    }))))
}

/// Reads all the rows. The header is the one with the best `score`, which is at most `full`.
fn records(
    file: &[u8],
    score: &dyn Fn(&[String]) -> usize,
    full: usize,
    decoding: &Decoding,
) -> Result<Records, Invalid> {
    if file.len() as u64 > TABLE_FILE.bytes() {
        return Err(Invalid(TABLE_FILE.exceeded()));
    }
    if is_workbook(file) {
        return workbook::records(file, score, full);
    }
    // Reading copies a row several times, so a file that is one enormous row would fill the memory.
    if file
        .split(|byte| b"\r\n".contains(byte))
        .any(|line| line.len() as u64 > LONGEST_LINE.bytes())
    {
        return Err(Invalid(format!(
            "it has a line that is longer than the limit of {LONGEST_LINE}"
        )));
    }
    let text = decoding.lines(file)?;
    check_lines(&text)?;
    let header = delimited::find_header(&text, score);
    let separator = header.as_ref().map_or(b',', |header| header.separator);
    Ok(Records {
        rows: Box::new(delimited::records(text, separator)),
        titles: header.map_or(0, |header| header.row),
    })
}

/// Refuses a text with more lines than could be kept as rows. Empty ones cost nothing.
pub fn check_lines(text: &str) -> Result<(), Invalid> {
    let lines = text.lines().filter(|line| !line.is_empty());
    at_most(lines.take(TABLE_ROWS + 1).count(), TABLE_ROWS, "lines")
}

/// Picks the columns out of `records`, which start at the header. A file that `may_be_guarded` loses its guards if it is an export.
fn rows<const N: usize>(
    mut records: impl Iterator<Item = Record> + Send + 'static,
    columns: &[Column<'_>; N],
    may_be_guarded: bool,
) -> Result<Rows<N>, Invalid> {
    let Record { line, fields } = records
        .next()
        .ok_or_else(|| Invalid("the file is empty".into()))?;
    let header = fields.unwrap_or_default();
    let places = columns.map(|column| column.places(&header));
    for (column, places) in columns.iter().zip(&places) {
        if places.len() > 1 {
            return Err(Invalid(format!(
                "line {line}: two columns are named “{}”",
                header[places[0]].trim()
            )));
        }
        if places.is_empty() && column.is_required {
            let needed = columns
                .iter()
                .filter(|column| column.is_required)
                .map(|column| column.names[0])
                .join(", ");
            return Err(Invalid(format!(
                "line {line}: there is no column “{}”; the header needs {needed}{}",
                column.names[0], column.advice
            )));
        }
    }
    let is_guarded = may_be_guarded && header.iter().any(|name| same_name(name, "caption_id"));

    let layout = Layout {
        header,
        places,
        is_guarded,
    };
    let mut complaints = Complaints::default();
    let mut has_rows = false;
    let mut next_row = move || {
        for Record { line, fields } in records.by_ref() {
            complaints.stop_if_many()?;
            let cells = fields.and_then(|fields| layout.cells(&fields));
            if let Some(Some(cells)) = complaints.check(line, cells) {
                has_rows = true;
                return Ok(Some(Row { line, cells }));
            }
        }
        std::mem::take(&mut complaints).finish()?;
        if has_rows {
            Ok(None)
        } else {
            Err(Invalid("there are no rows below the header".into()))
        }
    };
    Ok(Rows::new(std::iter::from_fn(move || {
        next_row().transpose()
    })))
}

/// What the header says about the rows below it.
struct Layout<const N: usize> {
    header: Vec<String>,
    places: [Vec<usize>; N],
    is_guarded: bool,
}

impl<const N: usize> Layout<N> {
    /// Picks the wanted cells out of a row, unless it is blank or repeats the header.
    fn cells(&self, fields: &[String]) -> Result<Option<[String; N]>, Invalid> {
        let is_filled = |field: &String| !field.trim().is_empty();
        if fields.iter().skip(self.header.len()).any(is_filled) {
            return Err(Invalid(
                "it has more cells than the header; text with a separator in it needs quotes"
                    .into(),
            ));
        }
        let cell = |places: &Vec<usize>| {
            let field = places.first().and_then(|&at| fields.get(at));
            field.map_or("", String::as_str)
        };
        let cells = cleaned(self.places.each_ref().map(cell), self.is_guarded)?;
        Ok((fields.iter().any(is_filled) && fields != self.header).then_some(cells))
    }
}

/// Cleans a row's cells for storing, and refuses what a spreadsheet has spoilt.
pub fn cleaned<const N: usize>(cells: [&str; N], is_guarded: bool) -> Result<[String; N], Invalid> {
    let cells = cells.map(|text| words::clean(if is_guarded { unguarded(text) } else { text }));
    match cells.iter().find(|cell| is_spreadsheet_error(cell)) {
        Some(error) => Err(Invalid(format!(
            "a spreadsheet has replaced a cell’s text by {error}"
        ))),
        None => Ok(cells),
    }
}

fn is_spreadsheet_error(cell: &str) -> bool {
    // These are Excel's in English, German, French and Spanish, and then other programs'.
    const ERRORS: &str = "#NAME? #VALUE! #REF! #DIV/0! #N/A #NUM! #NULL! #SPILL! #CALC! #FIELD! \
        #BLOCKED! #CONNECT! #BUSY! #UNKNOWN! #GETTING_DATA #WERT! #BEZUG! #NV #ZAHL! #NOM? #VALEUR! \
        #NOMBRE! #NUL! #¿NOMBRE? #¡VALOR! #¡REF! #¡DIV/0! #N/D #¡NUM! #¡NULO! #ERROR! #DATA!";
    let is_libreoffices = cell
        .strip_prefix("Err:")
        .is_some_and(|code| code.parse::<u16>().is_ok());
    let is_listed = cell.starts_with('#') && ERRORS.split(' ').any(|error| error == cell);
    is_listed || is_libreoffices || cell == workbook::DATE
}

/// What is wrong with a file's rows, gathered so that they can all be mended at once.
#[derive(Debug, Default)]
pub struct Complaints {
    lines: Vec<String>,
    count: usize,
}

impl Complaints {
    const MAX_NAMED: usize = 20;
    pub const MAX_COUNTED: usize = 1_000;

    /// Takes over `count` bad rows that were found elsewhere, of which the first are named in `lines`.
    pub fn of(lines: Vec<String>, count: usize) -> Self {
        Self {
            lines,
            count: count.min(Self::MAX_COUNTED),
        }
    }

    pub fn add(&mut self, line: usize, problem: impl Display) {
        self.add_at(format_args!("line {line}"), problem);
    }

    /// Does as [`Self::add`], for a place that is not a line.
    pub fn add_at(&mut self, place: impl Display, problem: impl Display) {
        self.count += 1;
        if self.count <= Self::MAX_NAMED {
            self.lines.push(format!("{place}: {problem}"));
        }
    }

    pub fn check<T>(&mut self, line: usize, read: Result<T, Invalid>) -> Option<T> {
        read.map_err(|problem| self.add(line, problem)).ok()
    }

    /// Ends the reading of a file with so many bad rows that counting the rest would help nobody.
    pub fn stop_if_many(&mut self) -> Result<(), Invalid> {
        if self.count < Self::MAX_COUNTED {
            return Ok(());
        }
        Err(std::mem::take(self).describe("at least "))
    }

    pub fn finish(self) -> Result<(), Invalid> {
        if self.count == 0 {
            Ok(())
        } else {
            Err(self.into_error())
        }
    }

    pub fn into_error(self) -> Invalid {
        self.describe("")
    }

    fn describe(mut self, at_least: &str) -> Invalid {
        if self.count > Self::MAX_NAMED {
            self.lines.push(format!(
                "and {at_least}{}",
                plural(self.count - Self::MAX_NAMED, "more row")
            ));
        }
        Invalid(format!("nothing was imported:\n{}", self.lines.join("\n")))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::table_writer::{Cell, Dialect, TableWriter};

    const COLUMNS: [Column; 3] = [
        Column::required(&["image"]),
        Column::required(&["caption"]),
        Column::optional(&["worker"]),
    ];

    fn read(file: &[u8]) -> Result<Vec<Row<3>>, Invalid> {
        open(file, &COLUMNS, &Decoding::default())?.collect()
    }

    fn cells(file: impl AsRef<[u8]>) -> Vec<[String; 3]> {
        read(file.as_ref())
            .unwrap()
            .into_iter()
            .map(|row| row.cells)
            .collect()
    }

    #[test]
    fn a_table_means_the_same_however_it_was_saved() {
        let expected = cells("image,caption\na.jpg,\"Café; \"\"open\"\",\nisn’t it\"\nb.jpg,x\n");
        assert_eq!(expected[0], ["a.jpg", "Café; \"open\",\nisn’t it", ""]);
        let quoted = "\"Café; \"\"open\"\",\r\nisn’t it\"";
        let excel = format!(
            "sep=;\r\nCaption, per image;\r\n;\r\n CAPTION ;Image;\r\n{quoted};a.jpg;\r\n;\r\nx;b.jpg"
        );
        let tabs = format!("\u{feff}image\tcaption\ra.jpg\t{quoted}\rimage\tcaption\rb.jpg\tx\r\r");
        assert_eq!(cells(encoding_rs::WINDOWS_1252.encode(&excel).0), expected);
        assert_eq!(
            cells(tabs.encode_utf16().flat_map(u16::to_le_bytes).collect_vec()),
            expected
        );
        assert_eq!(
            cells(format!("image, caption\na.jpg, {quoted}\nb.jpg, x")),
            expected
        );
    }

    #[test]
    fn what_is_ambiguous_is_named_by_its_line() {
        for (file, words) in [
            (
                "Title\n\nimage,text\na,b",
                "line 3: there is no column “caption”",
            ),
            ("image,caption,Caption\na,b,c", "two columns are named"),
            (
                "image,caption\n\na,\"b\nc\"\nd,e,f",
                "line 5: it has more cells",
            ),
            ("image,caption\r\na,b\r\nc,\"cut o", "line 3: a quote"),
            ("image,caption\na,\"open\nb,\"next\"\n", "line 2: a quote"),
            ("image,caption\na,#NAME?", "line 2: a spreadsheet"),
            ("image,caption\na,#NUM!", "line 2: a spreadsheet"),
            ("image,caption\na,Err:502", "line 2: a spreadsheet"),
            ("image,caption\n,\n", "no rows"),
            ("", "empty"),
            (&"a".repeat(16_000_001), "limit of 16 MB"),
        ] {
            let complaint = read(file.as_bytes()).unwrap_err().0;
            assert!(complaint.contains(words), "{file:?}: {complaint}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

        #[test]
        fn an_export_reads_back_exactly(text in "['\"=+@,;|\t\n é🐈a-]{1,12}", is_raw: bool) {
            let text = words::clean(&text);
            let mut file = Vec::new();
            let dialect = if is_raw { Dialect::RawCsv } else { Dialect::Csv };
            let mut writer = TableWriter::new(&mut file, &["caption_id", "image", "caption"], dialect).unwrap();
            writer.row(&[Cell::Integer(1), Cell::text("a.jpg"), Cell::text(&text)]).unwrap();
            writer.finish().unwrap();
            prop_assert_eq!(&cells(file)[0][1], &text);
        }
    }
}
