//! A row of text cells, whichever kind of file it came from.

use unicode_normalization::UnicodeNormalization;

/// A row that is not blank, numbered as the spreadsheet shows it.
#[derive(Default)]
pub(crate) struct Row {
    pub(crate) number: usize,
    /// Those that are not empty, each with its column, from left to right.
    pub(crate) cells: Vec<(usize, String)>,
    /// The number of columns, with the empty ones.
    pub(crate) width: usize,
    pub(crate) has_open_quote: bool,
}

impl Row {
    pub(crate) fn numbered(number: usize) -> Self {
        Self { number, ..Self::default() }
    }

    pub(crate) fn push(&mut self, column: usize, text: &str) {
        self.width = column + 1;
        let text = trimmed(text);
        if !text.is_empty() {
            self.cells.push((column, text.nfc().collect()));
        }
    }

    pub(crate) fn cell(&self, column: usize) -> &str {
        self.cells.iter().find(|(own, _)| *own == column).map_or("", |(_, text)| text)
    }
}

pub(crate) fn trimmed(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'))
}

/// With full-width digits and letters as ordinary ones.
pub(crate) fn narrowed(text: &str) -> String {
    text.nfkc().collect()
}

/// A title or a keyword without what people vary: width, case, spaces, punctuation, and a unit in brackets after it.
pub(crate) fn bare_word(text: &str) -> String {
    let text = narrowed(text).to_lowercase();
    let before_unit = text.split_once(['(', '[']).map(|(word, _)| word).filter(|word| !word.is_empty());
    before_unit.unwrap_or(&text).chars().filter(|c| c.is_alphanumeric()).collect()
}
