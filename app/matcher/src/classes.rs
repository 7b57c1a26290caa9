//! Sorts ASCII text into letters, spaces and the rest, with one bit for each of 64 bytes at a time.

use wide::u8x16;

pub const BLOCK: usize = 64;

/// What was found in one block. Each mask has one bit for each byte.
pub struct Masks {
    /// This marks the letters, digits and `_` that follow none of these.
    pub starts: u64,
    pub apostrophes: u64,
    /// This many words have their first letter or digit in the block.
    pub words: usize,
}

/// Classifies the blocks of one text in order, and remembers how the last one ended.
#[derive(Default)]
pub struct Classifier {
    ends_in_word_char: bool,
    /// The run of non-space characters at the last block's end already holds a letter or a digit.
    ends_in_counted_word: bool,
}

impl Classifier {
    /// Classifies the first [`BLOCK`] bytes of `block`.
    #[inline]
    pub fn classify<const N: usize>(&mut self, block: &[u8; N]) -> Masks {
        let mut alphanumeric = 0u64;
        let mut spaces = 0u64;
        let mut underscores = 0u64;
        let mut apostrophes = 0u64;
        for (lane_index, lane) in block[..BLOCK].as_chunks::<16>().0.iter().enumerate() {
            let bytes = u8x16::from_array(*lane);
            let is = |byte: u8| bytes.simd_eq(u8x16::splat(byte));
            let placed = |lanes: u8x16| u64::from(lanes.to_bitmask()) << (16 * lane_index);
            alphanumeric |=
                placed(within(bytes | u8x16::splat(0x20), b'a', b'z') | within(bytes, b'0', b'9'));
            spaces |= placed(is(b' ') | within(bytes, b'\t', b'\r'));
            underscores |= placed(is(b'_'));
            apostrophes |= placed(is(b'\''));
        }

        let word_chars = alphanumeric | underscores;
        let starts = word_chars & !(word_chars << 1 | u64::from(self.ends_in_word_char));
        self.ends_in_word_char = word_chars >> 63 == 1;

        // Adding a bit just after each space carries it over any punctuation, to what follows that.
        let punctuation = !(alphanumeric | spaces);
        let after_spaces = spaces << 1 | u64::from(!self.ends_in_counted_word);
        let (carried, is_still_open) = punctuation.overflowing_add(after_spaces & punctuation);
        self.ends_in_counted_word = !is_still_open && spaces >> 63 == 0;
        let words = ((after_spaces | carried) & alphanumeric).count_ones() as usize;
        Masks {
            starts,
            apostrophes,
            words,
        }
    }
}

/// Marks the bytes that lie from `first` to `last`.
#[inline]
fn within(bytes: u8x16, first: u8, last: u8) -> u8x16 {
    let above = bytes - u8x16::splat(first);
    above.min(u8x16::splat(last - first)).simd_eq(above)
}
