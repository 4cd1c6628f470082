//! [`Piece`]: a part of a log file that one thread reads, line by line.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use flate2::bufread::MultiGzDecoder;

use super::input::Skip;

/// Large files are cut into pieces of this size, so that one file keeps all threads busy.
const PIECE_BYTES: u64 = 8 << 20;
/// A longer line is skipped, which bounds the memory of a thread.
pub const MAX_LINE_BYTES: usize = 48 << 20;
const BUFFER_BYTES: usize = 128 << 10;
const GZIP: &[u8] = &[0x1F, 0x8B];

/// The lines that start in a range of a file.
#[derive(Debug)]
pub struct Piece {
    /// The index of the file.
    pub file: usize,
    /// The range. The last piece of a file has no end.
    pub bytes: Range<u64>,
}

/// Cuts a file of `size` bytes into pieces, if it can be at each of their starts. A pipe has the size 0.
pub fn pieces(
    file: usize,
    size: u64,
    can_be_cut: &dyn Fn(u64) -> bool,
) -> impl Iterator<Item = Piece> + use<> {
    let most = size.div_ceil(PIECE_BYTES);
    let is_cut = most > 1 && (0..most).all(|index| can_be_cut(index * PIECE_BYTES));
    let count = if is_cut { most } else { 1 };
    (1..=count).map(move |number| {
        let end = if number == count {
            u64::MAX
        } else {
            number * PIECE_BYTES
        };
        Piece {
            file,
            bytes: (number - 1) * PIECE_BYTES..end,
        }
    })
}

/// Text from bytes that are nearly always valid.
pub fn utf8(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from)
}

/// Whether a file can be read from the middle.
pub fn is_plain(path: &Path) -> bool {
    let is_plain = |head: &[u8]| !head.starts_with(GZIP) && encoding(head) == UTF_8;
    File::open(path).is_ok_and(|file| buffered(file).fill_buf().is_ok_and(is_plain))
}

fn buffered<R: Read>(reader: R) -> BufReader<R> {
    BufReader::with_capacity(BUFFER_BYTES, reader)
}

/// A line starts with `{`, so a zero byte beside it shows UTF-16 that has no byte order mark.
fn encoding(head: &[u8]) -> &'static Encoding {
    match head {
        [0xFF, 0xFE, ..] | [b'{', 0, ..] => UTF_16LE,
        [0xFE, 0xFF, ..] | [0, b'{', ..] => UTF_16BE,
        _ => UTF_8,
    }
}

/// Calls `visit` with the offset and the trimmed text of each line that starts in `bytes`. A line
/// that is too long has no text.
pub fn read(
    path: &Path,
    bytes: &Range<u64>,
    mut visit: impl FnMut(u64, Option<&str>),
) -> Result<(), Skip> {
    let unreadable = |_| Skip::UnreadableFile;
    let mut file = buffered(File::open(path).map_err(unreadable)?);
    if let Some(before) = bytes.start.checked_sub(1) {
        file.seek(SeekFrom::Start(before)).map_err(unreadable)?;
        let start = before + file.skip_until(b'\n').map_err(unreadable)? as u64;
        split(file, start..bytes.end, visit).map_err(unreadable)
    } else if file.fill_buf().map_err(unreadable)?.starts_with(GZIP) {
        let mut unpacked = buffered(MultiGzDecoder::new(file));
        decode(&mut unpacked, bytes.end, &mut visit).map_err(|_| Skip::BrokenArchive)
    } else {
        decode(&mut file, bytes.end, &mut visit).map_err(unreadable)
    }
}

/// Whether the first line that starts at `offset` or after it passes a test.
pub fn next_line_is(path: &Path, offset: u64, test: fn(&str) -> bool) -> io::Result<bool> {
    let (mut file, mut passes) = (buffered(File::open(path)?), false);
    if let Some(before) = offset.checked_sub(1) {
        file.seek(SeekFrom::Start(before))?;
        file.skip_until(b'\n')?;
    }
    split(file, 0..1, |_, line| passes = line.is_some_and(test))?;
    Ok(passes)
}

/// Reads a file from its start.
fn decode(
    reader: &mut dyn BufRead,
    end: u64,
    visit: &mut dyn FnMut(u64, Option<&str>),
) -> io::Result<()> {
    let encoding = encoding(reader.fill_buf()?);
    let mut decoded;
    let reader: &mut dyn BufRead = if encoding == UTF_8 {
        reader
    } else {
        decoded = buffered(Decoded(reader, encoding.new_decoder()));
        &mut decoded
    };
    let head = reader.fill_buf()?;
    let head = utf8(&head[..head.len().min(64)]);
    let mut lines = head.trim_start_matches('\u{FEFF}').lines().map(str::trim);
    if lines.next() != Some("{") || !lines.next().is_some_and(|it| it.starts_with('"')) {
        return split(reader, 0..end, visit);
    }
    // One object with indentation, as Gemini CLI used to write, is read as one line.
    let mut whole = Vec::new();
    let length = reader.take(MAX_LINE_BYTES as u64).read_to_end(&mut whole)?;
    let text = (length < MAX_LINE_BYTES).then(|| utf8(&whole));
    visit(0, text.as_deref().map(|it| it.trim_matches(is_padding)));
    Ok(())
}

/// Joined files have a byte order mark in the middle, and a crash can leave zero bytes.
fn is_padding(c: char) -> bool {
    c.is_ascii_whitespace() || c == '\u{FEFF}' || c == '\0'
}

fn split(
    mut reader: impl BufRead,
    mut bytes: Range<u64>,
    mut visit: impl FnMut(u64, Option<&str>),
) -> io::Result<()> {
    let mut visit_bytes = |offset, line: Option<&[u8]>| {
        visit(
            offset,
            line.map(utf8)
                .as_deref()
                .map(|text| text.trim_matches(is_padding)),
        );
    };
    let mut long_line = Vec::new();
    while !bytes.is_empty() {
        let buffer = reader.fill_buf()?;
        if buffer.is_empty() {
            break;
        }
        if let Some(end) = memchr::memchr(b'\n', buffer) {
            visit_bytes(bytes.start, Some(&buffer[..end]));
            reader.consume(end + 1);
            bytes.start += end as u64 + 1;
            continue;
        }
        long_line.clear();
        let mut limited = reader.by_ref().take(MAX_LINE_BYTES as u64);
        let mut length = limited.read_until(b'\n', &mut long_line)?;
        let fits = length < MAX_LINE_BYTES || long_line.ends_with(b"\n");
        if !fits {
            length += reader.skip_until(b'\n')?;
        }
        visit_bytes(bytes.start, fits.then_some(&long_line));
        bytes.start += length as u64;
    }
    Ok(())
}

/// UTF-16, read as UTF-8.
struct Decoded<R>(R, Decoder);

impl<R: BufRead> Read for Decoded<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        loop {
            let input = self.0.fill_buf()?;
            let at_end = input.is_empty();
            let (_, read, written, _) = self.1.decode_to_utf8(input, output, false);
            self.0.consume(read);
            if written > 0 || at_end {
                return Ok(written);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_cut_gives_each_line_to_one_piece() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = "\u{FEFF}one\r\n\ntwo é\nthree";
        std::fs::write(&file, text).unwrap();
        for cut in 1..=text.len() as u64 {
            let mut lines = Vec::new();
            for bytes in [0..cut, cut..u64::MAX] {
                read(file.path(), &bytes, |_, line| {
                    lines.push(line.unwrap().to_owned())
                })
                .unwrap();
            }
            assert_eq!(lines, ["one", "", "two é", "three"], "cut at {cut}");
        }
    }
}
