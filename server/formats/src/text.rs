//! The one place where a user's bytes become text.
//!
//! The encoding is the one that a byte-order mark states, or else the one that the user names, or else
//! `chardetng`'s guess. A guess is never replaced by another. The user is shown what came of it, and a
//! file that contradicts it is refused.

use std::fmt::{self, Display};
use std::io::{self, BufRead, Read};
use std::sync::{Arc, OnceLock};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub use encoding_rs::Encoding;
use encoding_rs::{Decoder, UTF_8, UTF_16BE, UTF_16LE};
use itertools::Itertools;
use tacit_domain::parse::Invalid;
use tacit_domain::words::truncate;

/// A stream is decoded in blocks of this size. The guess rests on the first that is not ASCII, and
/// the next.
const BLOCK_BYTES: usize = 1 << 18;
const SHOWN_LINES: usize = 3;

/// Finds the encoding that a WHATWG label, such as `gbk` or `latin1`, stands for.
pub fn encoding_named(label: &str) -> Result<&'static Encoding, Invalid> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Invalid::value(
            label,
            "is not an encoding, such as utf-8, windows-1252, gbk or shift_jis",
        )
    })
}

/// Tells the user how a file was read, when that may be wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EncodingNotice {
    pub encoding: &'static str,
    /// The first lines with accents or unreadable bytes, in quotation marks.
    lines: String,
}

impl Display for EncodingNotice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "read as {}, which gives {}", self.encoding, self.lines)
    }
}

/// Looks for the sign of a wrong guess: one stray byte makes `chardetng` rule UTF-8 out.
#[derive(Default)]
struct GuessCheck {
    lines: usize,
    first_stray_line: Option<usize>,
    /// The characters outside ASCII that are valid UTF-8.
    utf8_characters: usize,
    strays: usize,
}

impl GuessCheck {
    /// Takes the file's next bytes, for which this `encoding` was guessed.
    fn add(&mut self, bytes: &[u8], encoding: &'static Encoding) -> Result<(), Invalid> {
        if encoding == UTF_8 {
            self.lines += count_line_ends(bytes);
            return Ok(());
        }
        for chunk in bytes.utf8_chunks() {
            let text = chunk.valid();
            if !text.is_ascii() {
                self.utf8_characters += text.chars().filter(|c| !c.is_ascii()).count();
            }
            self.strays += usize::from(!chunk.invalid().is_empty());
            self.first_stray_line
                .get_or_insert_with(|| self.lines + count_line_ends(text.as_bytes()) + 1);
        }
        match self.first_stray_line {
            Some(line) if self.utf8_characters >= self.strays => Err(Invalid(format!(
                "line {line} has a stray byte or is cut off, in text that is otherwise UTF-8. \
                 Mend the line, or name the encoding: with --encoding utf-8, only such bytes are lost. \
                 If the whole file is {guessed} instead, give --encoding {guessed}",
                guessed = encoding.name().to_lowercase()
            ))),
            _ => Ok(()),
        }
    }
}

fn count_line_ends(bytes: &[u8]) -> usize {
    match memchr::memchr_iter(b'\n', bytes).count() {
        0 => memchr::memchr_iter(b'\r', bytes).count(),
        line_feeds => line_feeds,
    }
}

/// Decodes one file, and keeps the notice about it. Clones share that notice.
#[derive(Clone, Debug, Default)]
pub struct Decoding {
    asked: Option<&'static Encoding>,
    notice: Arc<OnceLock<EncodingNotice>>,
}

impl Decoding {
    pub fn new(asked: Option<&'static Encoding>) -> Self {
        Self {
            asked,
            notice: Arc::default(),
        }
    }

    /// Returns nothing if all that has been read so far was sound Unicode.
    pub fn notice(&self) -> Option<&EncodingNotice> {
        self.notice.get()
    }

    pub fn asked(&self) -> Option<&'static Encoding> {
        self.asked
    }

    /// Decodes a whole file, and drops its byte-order mark.
    pub fn decode(&self, bytes: &[u8]) -> Result<String, Invalid> {
        let stated = self.stated(bytes)?;
        let encoding = stated.unwrap_or_else(|| guess(bytes, true));
        if stated.is_none() {
            GuessCheck::default().add(bytes, encoding)?;
        }
        let (text, encoding, has_errors) = encoding.decode(bytes);
        self.observe(encoding, &text, has_errors);
        Ok(text.into_owned())
    }

    /// Decodes a whole file, with `\n` for every line end.
    pub fn lines(&self, bytes: &[u8]) -> Result<String, Invalid> {
        Ok(self
            .decode(bytes)?
            .replace("\r\n", "\n")
            .replace('\r', "\n"))
    }

    /// Decodes a stream of any length into UTF-8.
    pub fn reader<R: Read>(&self, source: R) -> Reader<R> {
        Reader {
            source,
            decoding: self.clone(),
            decoder: None,
            check: None,
            is_at_start: true,
            has_ended: false,
            block: Vec::new(),
            text: String::new(),
            consumed: 0,
        }
    }

    /// Decodes the name of a zip's entry. The zip library's reading stands in for the guess: a name
    /// that is not UTF-8 is in CP437 by the format's rule, and `chardetng` does not know CP437.
    pub fn zip_name(&self, bytes: &[u8], as_cp437: &str) -> String {
        match str::from_utf8(bytes) {
            Ok(name) => name.into(),
            Err(_) if self.asked.is_some() => {
                self.decode(bytes).unwrap_or_else(|_| as_cp437.into())
            }
            Err(_) => {
                self.show("CP437", as_cp437, |c| !c.is_ascii());
                as_cp437.into()
            }
        }
    }

    /// Returns the encoding that a mark or the user states. Bytes that are no text get no guess.
    fn stated(&self, start: &[u8]) -> Result<Option<&'static Encoding>, Invalid> {
        let marked = Encoding::for_bom(start).map(|(encoding, _)| encoding);
        match marked.or(self.asked) {
            None if start.iter().take(4).any(|&byte| byte == 0) => Err(Invalid(
                "it is not text, or is UTF-16 with no byte-order mark; for that, give --encoding utf-16le or utf-16be".into(),
            )),
            stated => Ok(stated),
        }
    }

    fn observe(&self, encoding: &'static Encoding, text: &str, has_errors: bool) {
        if has_errors {
            self.show(encoding.name(), text, |c| c == char::REPLACEMENT_CHARACTER);
        } else if ![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding) && !text.is_ascii() {
            self.show(encoding.name(), text, |c| !c.is_ascii());
        }
    }

    /// Makes the notice from the first lines that hold a doubtful character, unless there is one.
    fn show(&self, encoding: &'static str, text: &str, is_doubtful: fn(char) -> bool) {
        let excerpt = |line: &str| {
            let doubtful = line.find(is_doubtful)?;
            let start = line.floor_char_boundary(doubtful.saturating_sub(60));
            let shown = truncate(&line[start..], 120).replace(char::is_control, " ");
            Some(format!("“{}”", shown.trim()))
        };
        self.notice.get_or_init(|| {
            let excerpts = text.split(['\n', '\r']).filter_map(excerpt);
            EncodingNotice {
                encoding,
                lines: excerpts.take(SHOWN_LINES).join(", "),
            }
        });
    }
}

/// Returns `chardetng`'s guess. `is_whole` says that no bytes follow these.
fn guess(bytes: &[u8], is_whole: bool) -> &'static Encoding {
    // The detector gives the same answer for valid UTF-8, but takes far longer to reach it.
    match str::from_utf8(bytes) {
        Err(error) if is_whole || error.error_len().is_some() => {
            let sample = &bytes[..bytes.len().min(error.valid_up_to() + BLOCK_BYTES)];
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(sample, is_whole && sample.len() == bytes.len());
            detector.guess(None, Utf8Detection::Allow)
        }
        _ => UTF_8,
    }
}

/// A stream of valid UTF-8, from [`Decoding::reader`].
pub struct Reader<R> {
    source: R,
    decoding: Decoding,
    /// There is none while all has been ASCII, which gives nothing to guess from.
    decoder: Option<Decoder>,
    /// There is none if the encoding is stated.
    check: Option<GuessCheck>,
    is_at_start: bool,
    has_ended: bool,
    block: Vec<u8>,
    text: String,
    consumed: usize,
}

impl<R: Read> Reader<R> {
    fn append_block(&mut self) -> io::Result<()> {
        self.block.reserve(BLOCK_BYTES);
        let mut limited = self.source.by_ref().take(BLOCK_BYTES as u64);
        self.has_ended = limited.read_to_end(&mut self.block)? < BLOCK_BYTES;
        Ok(())
    }

    fn decode_block(&mut self) -> io::Result<()> {
        self.block.clear();
        self.append_block()?;
        if std::mem::take(&mut self.is_at_start) {
            let stated = self
                .decoding
                .stated(&self.block)
                .map_err(io::Error::other)?;
            self.decoder = stated.map(Encoding::new_decoder);
            self.check = stated.is_none().then(GuessCheck::default);
        }
        if self.decoder.is_none() && !self.block.is_ascii() {
            // The first accent may be the block's last byte, which is too little to guess from.
            if !self.has_ended {
                self.append_block()?;
            }
            let encoding = guess(&self.block, self.has_ended);
            self.decoder = Some(encoding.new_decoder_without_bom_handling());
        }

        let mut for_ascii = UTF_8.new_decoder_without_bom_handling();
        let decoder = self.decoder.as_mut().unwrap_or(&mut for_ascii);
        if let Some(check) = &mut self.check {
            check
                .add(&self.block, decoder.encoding())
                .map_err(io::Error::other)?;
        }
        let room = decoder.max_utf8_buffer_length(self.block.len());
        self.text.clear();
        self.text.reserve(room.ok_or(io::ErrorKind::OutOfMemory)?);
        self.consumed = 0;
        let (.., has_errors) =
            decoder.decode_to_string(&self.block, &mut self.text, self.has_ended);
        self.decoding
            .observe(decoder.encoding(), &self.text, has_errors);
        Ok(())
    }
}

impl<R: Read> BufRead for Reader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.consumed == self.text.len() && !self.has_ended {
            self.decode_block()?;
        }
        Ok(&self.text.as_bytes()[self.consumed..])
    }

    fn consume(&mut self, length: usize) {
        self.consumed += length;
    }
}

impl<R: Read> Read for Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    fn streamed(decoding: &Decoding, bytes: &[u8]) -> String {
        io::read_to_string(decoding.reader(bytes)).unwrap()
    }

    #[test]
    fn the_same_text_comes_out_of_every_common_encoding() {
        let text = "café’s";
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect_vec();
        for bytes in [
            text.into(),
            format!("\u{feff}{text}").into(),
            utf16(&format!("\u{feff}{text}")),
            b"caf\xE9\x92s".to_vec(),
        ] {
            assert_eq!(Decoding::default().decode(&bytes).unwrap(), text);
            assert_eq!(streamed(&Decoding::default(), &bytes), text);
        }
    }

    #[test]
    fn a_guess_is_shown_however_late_the_first_accent_comes() {
        let ascii = "a dog\n".repeat(BLOCK_BYTES / 3);
        for (encoding, line) in [
            (GBK, "一只小狗在公园的草地上跑，后面没有人。"),
            (SHIFT_JIS, "公園の芝生で二匹の犬が走っています。"),
            (WINDOWS_1251, "Две собаки бегут по траве в парке"),
            (WINDOWS_1252, "À la fenêtre près du café"),
        ] {
            let text = format!("{ascii}{line}\n");
            let decoding = Decoding::default();
            assert!(streamed(&decoding, &encoding.encode(&text).0) == text);
            assert_eq!(
                decoding.notice().unwrap().to_string(),
                format!("read as {}, which gives “{line}”", encoding.name())
            );
        }
    }

    #[test]
    fn a_stray_byte_is_named_by_its_line_or_costs_only_itself_wherever_it_is() {
        let ascii = "a dog runs by\n".repeat(BLOCK_BYTES / 4);
        let utf8 = "it isn’t here\n".repeat(BLOCK_BYTES / 4);
        let short = "it isn’t here\n".to_owned();
        let parts = [String::new(), short, ascii, utf8];
        for (before, between) in parts.iter().cartesian_product(&parts) {
            let after = format!("\n{between}it isn’t here");
            let file = [before.as_bytes(), b"pi\xF1ata", after.as_bytes()].concat();
            let named = format!("line {} has a stray byte", before.lines().count() + 1);
            let refusal = Decoding::default().decode(&file).unwrap_err();
            assert!(refusal.0.starts_with(&named), "{refusal}");
            match io::read_to_string(Decoding::default().reader(&file[..])) {
                Ok(text) => assert!(text == format!("{before}pi\u{fffd}ata{after}")),
                Err(refusal) => assert!(refusal.to_string().starts_with(&named), "{refusal}"),
            }
        }
    }

    #[test]
    fn utf16_without_a_mark_needs_its_name() {
        let bytes = "a café"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect_vec();
        let refusal = Decoding::default().decode(&bytes).unwrap_err();
        assert!(refusal.0.contains("utf-16le"));
        assert_eq!(streamed(&Decoding::new(Some(UTF_16LE)), &bytes), "a café");
    }

    #[test]
    fn unicode_gets_a_notice_only_for_bytes_that_it_cannot_read() {
        let text = format!("a{}\n", "é".repeat(BLOCK_BYTES));
        let decoding = Decoding::default();
        assert!(streamed(&decoding, text.as_bytes()) == text);
        assert_eq!(decoding.notice(), None);

        streamed(&decoding, &[text.as_bytes(), b"pi\xF1ata"].concat());
        assert_eq!(decoding.notice().unwrap().lines, "“pi\u{fffd}ata”");
    }
}
