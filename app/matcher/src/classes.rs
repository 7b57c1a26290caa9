//! Sorts ASCII text into letters, spaces and the rest, with one bit for each of 64 bytes at a time.

use wide::u8x16;

pub const BLOCK: usize = 64;

pub struct Masks {
    /// The letters, digits and `_` that follow none of these.
    pub starts: u64,
    pub apostrophes: u64,
    /// How many words have their first letter or digit in the block.
    pub words: usize,
}

/// What one block hands on to the next.
#[derive(Default)]
pub struct Classes {
    ends_in_word_char: bool,
    /// The run of non-space characters at its end already holds a letter or a digit.
    ends_in_counted_word: bool,
}

impl Classes {
    #[inline]
    pub fn next<const N: usize>(&mut self, block: &[u8; N]) -> Masks {
        let [
            mut alphanumeric,
            mut spaces,
            mut underscores,
            mut apostrophes,
        ] = [0u64; 4];
        for (at, lane) in block[..BLOCK].as_chunks::<16>().0.iter().enumerate() {
            let bytes = u8x16::from_array(*lane);
            let is = |byte: u8| bytes.simd_eq(u8x16::splat(byte));
            let placed = |lanes: u8x16| u64::from(lanes.to_bitmask()) << (16 * at);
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

#[inline]
fn within(bytes: u8x16, first: u8, last: u8) -> u8x16 {
    let above = bytes - u8x16::splat(first);
    above.min(u8x16::splat(last - first)).simd_eq(above)
}
