//! Numbers as spreadsheets write them, in any locale.

use crate::row::narrowed;

/// Korean writes what is counted after the number.
const COUNTERS: [char; 6] = ['회', '건', '개', '명', '일', '분'];

fn without_counter(text: &str) -> String {
    narrowed(text).trim_end_matches(COUNTERS).trim_end().to_owned()
}

/// `7`, `7.0`, `7,00`, `7.00e+00`, `12,000` or `12 000`. `12.000` could be either of two numbers, so it is neither.
pub(crate) fn whole_number(text: &str) -> Option<u64> {
    let text = &without_counter(text);
    let is_undecided =
        text.split_once('.').is_some_and(|(_, after)| after.len() == 3 && is_digits(after)) && !text.contains(',');
    let readings = [Notation::Point, Notation::Comma].map(|notation| notation.read(text));
    let whole = readings.into_iter().flatten().find(|number| number.fract() == 0.0 && *number >= 0.0)?;
    (!is_undecided).then(|| whole.to_string().parse().ok())?
}

/// Whether it is written as `1.17E+08`, with fewer digits than the number has.
pub(crate) fn has_lost_digits(text: &str, number: u64) -> bool {
    let text = narrowed(text);
    let mantissa = text.split_once(['e', 'E']).map(|(mantissa, _)| mantissa);
    mantissa.is_some_and(|mantissa| mantissa.bytes().filter(u8::is_ascii_digit).count() < number.to_string().len())
}

/// Which sign comes before a number's decimals. The other one, a space or an apostrophe may group its thousands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    Point,
    Comma,
}

impl Notation {
    /// The one that some cell demands, unless others demand the opposite.
    pub(crate) fn shown_by<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut demanded = cells.filter_map(|cell| match (Self::Point.read(cell), Self::Comma.read(cell)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        });
        let first = demanded.next()?;
        demanded.all(|other| other == first).then_some(first)
    }

    pub(crate) fn read(self, text: &str) -> Option<f64> {
        let text = &without_counter(text);
        let (decimal_sign, group_sign) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, decimals) = mantissa.split_once(decimal_sign).unwrap_or((mantissa, ""));
        let (sign, whole) = whole.split_at(usize::from(whole.starts_with(['+', '-'])));
        let groups: Vec<_> =
            whole.split(|c: char| c == group_sign || c.is_whitespace() || matches!(c, '\'' | '’')).collect();
        let is_grouped_by_thousands = match groups.as_slice() {
            [] | [_] => true,
            [first, rest @ ..] => {
                (1..=3).contains(&first.len()) && !first.starts_with('0') && rest.iter().all(|group| group.len() == 3)
            }
        };
        let whole = groups.concat();
        let is_number = is_grouped_by_thousands && is_digits(&whole) && is_digits(decimals);
        is_number.then(|| format!("{sign}{whole}.{decimals}e{exponent}").parse().ok())?
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_read_in_any_locale_or_not_at_all() {
        for text in [
            "12000",
            "12000.0",
            "12000,00",
            "1.20e+04",
            "1,2E+04",
            "12,000",
            "12 000",
            "12'000",
            "12.000,00",
            "１２，０００",
            "12,000 건",
        ] {
            assert_eq!(whole_number(text), Some(12_000), "{text}");
        }
        assert_eq!(whole_number("117.005.038"), Some(117_005_038));
        for text in ["12.000", "1.5", "1,5", "-1", "", ".", "12 00", "1e400", "nan", "5%"] {
            assert_eq!(whole_number(text), None, "{text}");
        }
    }

    #[test]
    fn a_column_shows_its_notation_only_if_its_cells_agree() {
        let shown = |cells: [&str; 2]| Notation::shown_by(cells.into_iter());
        assert!(shown(["1,234", "0,125"]) == Some(Notation::Comma));
        assert!(shown(["1,234", "2.5"]) == Some(Notation::Point));
        assert!(shown(["1,234", "7"]).is_none() && shown(["1,5", "2.5"]).is_none());
    }
}
