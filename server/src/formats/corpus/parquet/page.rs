//! A short cut through the commonest kind of page: plain text values, with no null among them.
//!
//! The library's reader counts a reference for each value, which costs half as much as matching it.
//! Here the values are borrowed from the page, and checked as UTF-8 many at a time.

use std::ops::Range;

use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::Result;

/// Values end to end, each after its length.
pub struct Plain<'a>(&'a [u8]);

impl<'a> Plain<'a> {
    /// The column must not be a list. `None` for any other kind of page, or a damaged one.
    pub fn of(page: &'a Page, is_optional: bool) -> Option<Self> {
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

    /// Each value, as text if it is UTF-8.
    pub fn values(&self) -> impl Iterator<Item = Result<&'a str, &'a [u8]>> {
        // A length under 128 is valid UTF-8 too, so one check covers a long run of values.
        let (mut start, mut run) = (0, "");
        self.places().map(move |place| {
            if place.end > start + run.len() {
                (start, run) = (place.start, valid_start(&self.0[place.start..]));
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
pub struct Held(pub std::vec::IntoIter<Page>);

impl Iterator for Held {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(Ok)
    }
}

impl PageReader for Held {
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
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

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
