//! Opens a file that an import has been given whole.

use std::borrow::Cow;
use std::io::{Cursor, Read, Write};

use tacit_domain::parse::Invalid;

use super::column::required;
use super::container::{Signature, first_marks, starts_like_json, unpacked};
use super::fault::refusal;
use super::table::Table;
use super::{Column, Record, Rows, arrow, json, lines, parquet, spreadsheet, workbook};
use crate::slice::Slice;
use crate::text::Decoding;

const HEAD_BYTES: u64 = 1 << 16;

/// Reads the header, and leaves the records to be read as they are asked for.
pub fn open(file: &[u8], columns: &[Column], decoding: &Decoding) -> Result<Rows<Record>, Invalid> {
    RecordFile::new(file, decoding)?.records(columns)
}

/// A file whose container is known.
pub struct RecordFile<'a> {
    bytes: Cow<'a, [u8]>,
    signature: Signature,
    is_json: bool,
    decoding: &'a Decoding,
}

impl<'a> RecordFile<'a> {
    pub fn new(file: &'a [u8], decoding: &'a Decoding) -> Result<Self, Invalid> {
        let bytes = unpacked(file)?;
        let signature = Signature::of(&bytes);
        let mut head = Vec::new();
        if signature == Signature::Text {
            // The user is told what came of the whole file, so the head has a decoding of its own.
            let text = Decoding::new(decoding.asked()).reader(&bytes[..]);
            text.take(HEAD_BYTES)
                .read_to_end(&mut head)
                .map_err(refusal)?;
        }
        let head = String::from_utf8_lossy(&head);
        // These starts could be those of a caption, but not of a table's header.
        let is_json = starts_like_json(&head) || ["[[", "{'"].contains(&&*first_marks(&head));
        Ok(Self {
            bytes,
            signature,
            is_json,
            decoding,
        })
    }

    /// Returns the file without its compression.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn is_workbook(&self) -> bool {
        self.signature == Signature::Workbook
    }

    /// Tells whether it is a workbook, or text that is not JSON.
    pub fn is_table(&self) -> bool {
        self.is_workbook() || self.signature == Signature::Text && !self.is_json
    }

    pub fn records(&self, columns: &[Column]) -> Result<Rows<Record>, Invalid> {
        if self.is_table() {
            // A title may hold one of the names, but not all of them.
            let score = |header: &[String]| {
                let is_named = |column: &Column| !column.places(header).is_empty();
                required(columns).filter(is_named).count()
            };
            let table = self.table(&score, required(columns).count())?;
            return table.records(columns, spreadsheet::may_be_guarded(&self.bytes));
        }
        let objects = match self.signature {
            Signature::Parquet => self.parquet_rows(columns),
            Signature::Arrow => arrow::rows(Box::new(Cursor::new(self.bytes.to_vec()))),
            Signature::Text => json::cut::objects(&self.decoding.lines(&self.bytes)?),
            Signature::Tar | Signature::Workbook => {
                return Err(Invalid("it is a tar file; unpack it".into()));
            }
        };
        json::records(objects.map_err(refusal)?, columns)
    }

    /// Reads it as a table, whose header is the row with the best `score`, which is at most `full`.
    pub(crate) fn table(
        &self,
        score: &dyn Fn(&[String]) -> usize,
        full: usize,
    ) -> Result<Table, Invalid> {
        let text = match self.signature {
            Signature::Workbook => workbook::as_csv(&self.bytes, score, full)?,
            _ if self.is_table() => self.decoding.lines(&self.bytes)?,
            _ => return Err(Invalid("it is not a table; save it as CSV or .xlsx".into())),
        };
        lines::check_count(&text)?;
        Ok(Table::new(text, score))
    }

    fn parquet_rows(&self, columns: &[Column]) -> anyhow::Result<json::Objects> {
        // The library's code is compiled for one kind of input, which is a file.
        let mut copy = tempfile::tempfile()?;
        copy.write_all(&self.bytes)?;
        let reader = parquet::open(Slice::whole(copy)?)?;
        parquet::rows(reader, &|name| {
            columns.iter().any(|column| column.has_name(name))
        })
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use tacit_domain::words;

    use super::*;
    use crate::table_writer::{Cell, Dialect, TableWriter};

    const COLUMNS: [Column; 3] = [
        Column::required(&["image"]),
        Column::required(&["caption"]),
        Column::optional(&["worker"]),
    ];

    fn read(file: &[u8]) -> Result<Vec<Record>, Invalid> {
        open(file, &COLUMNS, &Decoding::default())?.collect()
    }

    fn cells(file: impl AsRef<[u8]>) -> Vec<[String; 3]> {
        let cells = |record: &Record| COLUMNS.map(|column| record.text(column).to_owned());
        read(file.as_ref()).unwrap().iter().map(cells).collect()
    }

    #[test]
    fn records_mean_the_same_in_json_and_with_quotes_as_text() {
        let expected = [
            ["a.jpg", "\"Open\" sign", "7"],
            ["b.jpg", "a 12\" disc", ""],
        ];
        let a =
            r#"{"Image": "a.jpg", "caption": " \"Open\" sign", "worker": 7, "box": {"x": [1]}}"#;
        let b = r#"{"worker": NaN, "caption": "a 12\" disc", "image": "b.jpg"}"#;
        let table = "image,caption,worker\na.jpg,\"Open\" sign,7\nb.jpg,a 12\" disc";
        for file in [
            format!("{a}\r\n\r\n{b}"),
            format!("[{a},\n{b},]"),
            format!(r#"{{"10": {b}, "9": {a}}}"#),
            table.into(),
            table.replace(',', "\t"),
        ] {
            assert_eq!(cells(&file), expected, "{file}");
            assert_eq!(
                cells(zstd::encode_all(file.as_bytes(), 1).unwrap()),
                expected
            );
        }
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
                "line 5: it has 3 cells, and not 2",
            ),
            ("image,caption\r\na,b\r\nc,\"cut o", "line 3: a quote"),
            ("image,caption\na,\"open\nb,\"next\"\n", "line 2: a quote"),
            ("image,caption\na,#NAME?", "line 2: a spreadsheet"),
            ("image,caption\na,#NUM!", "line 2: a spreadsheet"),
            ("image,caption\na,Err:502", "line 2: a spreadsheet"),
            ("image,caption\n,\n", "no rows"),
            ("", "empty"),
            ("[]", "empty"),
            (
                "\n{\"image\": \"a\"}",
                "line 2: there is no column “caption”",
            ),
            ("[{\"image\": 1, \"caption\": 2},\n3]", "line 2: “3” is not"),
            (
                "{\"image\": 1, \"caption\": 2}\n{\"a\": b}",
                "line 2: it is not valid JSON",
            ),
            ("image,caption\na,\"b, c\" d\n", "line 2: a quote"),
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

        #[test]
        fn a_file_of_tacits_own_reads_back_to_the_letter(texts in prop::collection::vec("[\",\r\n\t #é]{0,6}", 0..4)) {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(["a", "b"]).unwrap();
            let rows = texts.iter().map(|text| (text.clone(), text.clone())).collect_vec();
            for (a, b) in &rows {
                writer.write_record([a, b]).unwrap();
            }
            let read = crate::records::table::deserialize::<(String, String)>(writer.into_inner().unwrap());
            prop_assert_eq!(read.unwrap(), rows);
        }
    }
}
