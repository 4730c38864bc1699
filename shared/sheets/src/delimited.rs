//! CSV as spreadsheets save it: any of their encodings, delimiters and line ends.

use crawler_contract::FileFault;
use encoding_rs::{EUC_KR, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::{
    BadFile,
    row::{Row, trimmed},
};

pub(crate) const DELIMITERS: [u8; 3] = *b",;\t";
/// A last row that only a quote left open can swallow.
const END: &str = "\u{0}end";

/// The file's text, with every line ending as `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, BadFile> {
    let text = encoding_of(bytes).decode_with_bom_removal(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    if let Some(line) = text.lines().position(|line| line.contains(['\u{fffd}', '\0'])) {
        return Err(BadFile::at(line + 1, FileFault::UnknownEncoding));
    }
    // Old tools end a file with Ctrl-Z.
    Ok(text.trim_end_matches('\u{1a}').to_owned())
}

fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let zeros_from = |start| bytes.iter().skip(start).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd) = (zeros_from(0), zeros_from(1));
    match Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding,
        None if odd.max(even) * 8 > bytes.len() => {
            if odd > even {
                UTF_16LE
            } else {
                UTF_16BE
            }
        }
        None if str::from_utf8(bytes).is_err() && is_korean(bytes) => EUC_KR,
        None => UTF_8,
    }
}

/// Western code pages and damaged UTF-8 can pass for CP949, but only as rare syllables and Chinese characters.
fn is_korean(bytes: &[u8]) -> bool {
    let (mut rest, mut common, mut rare) = (bytes, 0, 0);
    while let [lead, after @ ..] = rest {
        match (lead, after.first()) {
            (..0x80, _) => {}
            (0xb0..=0xc8 | 0xa1..=0xa9, Some(0xa1..)) => common += 1,
            _ => rare += 1,
        }
        rest = after.get(usize::from(*lead >= 0x80)..).unwrap_or_default();
    }
    common > rare
}

pub(crate) fn rows(text: &str, delimiter: u8) -> Vec<Row> {
    let text = format!("{text}\n{END}");
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut rows, mut number) = (Vec::new(), 0);
    // With text in memory and rows of any length, reading cannot fail.
    for record in reader.records().flatten() {
        // The reader passes over empty lines, which are rows all the same.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        number += 1 + text.bytes().skip(start).take_while(|&byte| byte == b'\n').count();
        let mut row = Row::numbered(number);
        record.iter().enumerate().for_each(|(column, cell)| row.push(column, unwrapped(cell)));
        row.has_open_quote = row.cells.iter().any(|(_, cell)| cell.ends_with(END));
        if !row.cells.is_empty() && row.cell(0) != END {
            rows.push(row);
        }
    }
    rows
}

fn unwrapped(raw: &str) -> &str {
    let cell = trimmed(raw);
    // `="007"` keeps Excel from dropping zeros, and quotes after a space are left in by the reader.
    let opening = if raw.starts_with(' ') && cell.starts_with('"') { "\"" } else { "=\"" };
    cell.strip_prefix(opening).and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}
