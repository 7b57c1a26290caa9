//! Decodes the pages of a text column.
//!
//! The library decodes every kind of page but the commonest: plain values with no null among them. Its
//! reader counts a reference for each value, which the audit's target for speed cannot afford. Here such
//! values are borrowed from the page, and checked as UTF-8 many at a time.

use std::ops::Range;

use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::ByteArrayType;
use parquet::errors::Result;
use parquet::schema::types::ColumnDescPtr;

/// Where a value stands in its column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub row: u64,
    /// The value's place in its row's list.
    pub part: u64,
}

/// Gives each value as text, or as bytes if it is not UTF-8. A null is empty.
pub fn each_value(
    column: &ColumnDescPtr,
    pages: Box<dyn PageReader>,
    mut first_row: u64,
    mut give: impl FnMut(Position, Result<&str, &[u8]>),
) -> Result<()> {
    fn as_text(value: &[u8]) -> Result<&str, &[u8]> {
        str::from_utf8(value).or(Err(value))
    }

    // A row's list may run on from one page into the next.
    if column.max_rep_level() > 0 {
        return decode(
            column.clone(),
            pages,
            first_row,
            usize::MAX,
            |position, value| give(position, as_text(value)),
        );
    }
    let mut dictionary = None;
    for page in pages {
        let page = page?;
        if page.is_dictionary_page() {
            dictionary = Some(page);
            continue;
        }
        let rows = page.num_values();
        if let Some(plain) = Plain::of(&page, column.max_def_level() > 0) {
            for (row, value) in (first_row..).zip(plain.values()) {
                give(Position { row, part: 0 }, value);
            }
        } else {
            let pages: Vec<_> = dictionary.iter().cloned().chain([page]).collect();
            let pages = Box::new(ReadPages(pages.into_iter()));
            decode(
                column.clone(),
                pages,
                first_row,
                usize::MAX,
                |position, value| give(position, as_text(value)),
            )?;
        }
        first_row += u64::from(rows);
    }
    Ok(())
}

/// Gives the values of at most so many `rows`, as the library decodes them. A null is empty.
pub fn decode(
    column: ColumnDescPtr,
    pages: Box<dyn PageReader>,
    first_row: u64,
    mut rows: usize,
    mut give: impl FnMut(Position, &[u8]),
) -> Result<()> {
    const BATCH: usize = 1_024;
    let level_of_values = column.max_def_level();
    let mut reader = ColumnReaderImpl::<ByteArrayType>::new(column, pages);
    let mut definitions = Vec::new();
    let mut repetitions = Vec::new();
    let mut values = Vec::new();
    let mut position = Position {
        row: first_row - 1,
        part: 0,
    };
    while rows > 0 {
        let (rows_read, _, levels) = reader.read_records(
            rows.min(BATCH),
            Some(&mut definitions),
            Some(&mut repetitions),
            &mut values,
        )?;
        rows = if levels == 0 { 0 } else { rows - rows_read };
        let mut present = values.iter();
        for index in 0..levels {
            if repetitions.get(index) > Some(&0) {
                position.part += 1;
            } else {
                position = Position {
                    row: position.row + 1,
                    part: 0,
                };
            }
            let is_present = definitions
                .get(index)
                .is_none_or(|&level| level == level_of_values);
            let value = if is_present { present.next() } else { None };
            give(position, value.map_or(&[], |value| value.data()));
        }
        definitions.clear();
        repetitions.clear();
        values.clear();
    }
    Ok(())
}

/// Values end to end, each after its length.
struct Plain<'a>(&'a [u8]);

impl<'a> Plain<'a> {
    /// Returns `None` for any other kind of page, or a damaged one. The column must not be a list.
    fn of(page: &'a Page, is_optional: bool) -> Option<Self> {
        let levels = match *page {
            _ if page.encoding() != Encoding::PLAIN => return None,
            Page::DataPage { .. } if !is_optional => 0,
            Page::DataPage {
                def_level_encoding: Encoding::RLE,
                ref buf,
                ..
            } => after_length(buf, 0)?.end,
            Page::DataPageV2 {
                def_levels_byte_len,
                rep_levels_byte_len: 0,
                ..
            } => def_levels_byte_len as usize,
            _ => return None,
        };
        let plain = Self(page.buffer().get(levels..)?);
        let (count, end) = plain
            .places()
            .fold((0, 0), |(count, _), place| (count + 1, place.end));
        (count == page.num_values() && end == plain.0.len()).then_some(plain)
    }

    fn places(&self) -> impl Iterator<Item = Range<usize>> {
        std::iter::successors(after_length(self.0, 0), |last| {
            after_length(self.0, last.end)
        })
    }

    /// Returns each value, as text if it is UTF-8.
    fn values(&self) -> impl Iterator<Item = Result<&'a str, &'a [u8]>> {
        // A length under 128 is valid UTF-8 too, so one check covers a long run of values.
        let mut start = 0;
        let mut run = "";
        self.places().map(move |place| {
            if place.end > start + run.len() {
                start = place.start;
                run = valid_start(&self.0[start..]);
            }
            let text = run.get(place.start - start..place.end - start);
            text.ok_or(&self.0[place])
        })
    }
}

fn after_length(bytes: &[u8], at: usize) -> Option<Range<usize>> {
    let (length, rest) = bytes.get(at..)?.split_first_chunk()?;
    let length = u32::from_le_bytes(*length) as usize;
    (length <= rest.len()).then(|| at + 4..at + 4 + length)
}

fn valid_start(bytes: &[u8]) -> &str {
    simdutf8::compat::from_utf8(bytes)
        .or_else(|error| simdutf8::basic::from_utf8(&bytes[..error.valid_up_to()]))
        .unwrap_or_default()
}

/// Pages that have been read already, for the library to decode.
struct ReadPages(std::vec::IntoIter<Page>);

impl Iterator for ReadPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(Ok)
    }
}

impl PageReader for ReadPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.next().transpose()
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        let describe = |page: &Page| PageMetadata {
            num_rows: None,
            num_levels: Some(page.num_values() as usize),
            is_dict: page.is_dictionary_page(),
        };
        Ok(self.0.as_slice().first().map(describe))
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.next();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;
    use parquet::data_type::ByteArray;
    use parquet::file::properties::{WriterProperties, WriterVersion};
    use parquet::file::reader::{FileReader, SerializedFileReader};
    use parquet::file::writer::SerializedFileWriter;
    use parquet::schema::parser::parse_message_type;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Writes a column in pages of four rows. It is optional if a value is missing.
    fn file(values: &[Option<Vec<u8>>], version: WriterVersion, has_dictionary: bool) -> Bytes {
        let kind = if values.contains(&None) {
            "optional"
        } else {
            "required"
        };
        let schema = parse_message_type(&format!("message m {{ {kind} binary text; }}")).unwrap();
        let properties = WriterProperties::builder()
            .set_writer_version(version)
            .set_encoding(Encoding::PLAIN)
            .set_dictionary_enabled(has_dictionary)
            .set_dictionary_page_size_limit(300)
            .set_write_batch_size(4)
            .set_data_page_row_count_limit(4);
        let mut writer =
            SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into())
                .unwrap();
        let mut group = writer.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        let levels: Vec<i16> = values.iter().map(|value| value.is_some().into()).collect();
        let present: Vec<ByteArray> = values.iter().flatten().cloned().map(Into::into).collect();
        column
            .typed::<ByteArrayType>()
            .write_batch(&present, Some(&levels), None)
            .unwrap();
        column.close().unwrap();
        group.close().unwrap();
        writer.into_inner().unwrap().into()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_page_gives_what_the_library_decodes(
            values in prop::collection::vec(
                prop::option::weighted(0.9, prop_oneof![".{0,90}".prop_map(String::into_bytes), any::<Vec<u8>>()]),
                1..30,
            ),
            version in prop::sample::select(vec![WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0]),
            has_dictionary: bool,
        ) {
            let reader = SerializedFileReader::new(file(&values, version, has_dictionary))?;
            let column = reader.metadata().file_metadata().schema_descr().column(0);
            let pages = || reader.get_row_group(0)?.get_column_page_reader(0);
            let mut ours = Vec::new();
            each_value(&column, pages()?, 1, |position, value| {
                ours.push((position, value.map_or_else(<[u8]>::to_vec, Vec::from)));
            })?;
            let mut librarys = Vec::new();
            decode(column, pages()?, 1, usize::MAX, |position, value| librarys.push((position, value.to_vec())))?;
            prop_assert_eq!(ours.len(), values.len());
            prop_assert_eq!(ours, librarys);
        }

        #[test]
        fn a_run_gives_each_value_as_a_check_of_its_own_would(
            values in prop::collection::vec(prop_oneof![".{0,90}".prop_map(String::into_bytes), any::<Vec<u8>>()], 0..20),
        ) {
            let framed = |value: &Vec<u8>| [&u32::try_from(value.len()).unwrap().to_le_bytes()[..], value].concat();
            let bytes: Vec<_> = values.iter().flat_map(framed).collect();
            let expected = values.iter().map(|value| str::from_utf8(value).or(Err(&value[..])));
            prop_assert_eq!(Plain(&bytes).values().collect::<Vec<_>>(), expected.collect::<Vec<_>>());
        }
    }
}
