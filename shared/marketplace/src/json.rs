//! Reads JSON one field at a time, so that one bad value spoils only itself.

use std::collections::{BTreeMap, BTreeSet};

use crawler_domain::{ItemNo, Reading, Won, composed};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

/// A response that cannot be understood.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field} {problem}")]
pub struct Unreadable {
    field: String,
    problem: String,
}

impl Unreadable {
    pub(crate) fn new(field: impl Into<String>, problem: impl Into<String>) -> Self {
        Self { field: field.into(), problem: problem.into() }
    }
}

pub(crate) fn parse_body<'a, T: Deserialize<'a>>(body: &'a str, expected: &str) -> Result<T, Unreadable> {
    serde_json::from_str(body).map_err(|error| {
        let found = match body.trim_ascii_start().bytes().next() {
            None => "it is empty".to_owned(),
            Some(b'<') => "it is an HTML page, perhaps a maintenance notice".to_owned(),
            // serde's message would quote the body, which may echo a token.
            Some(_) if error.is_data() => "it is other JSON".to_owned(),
            Some(_) => format!("it breaks off or goes wrong at line {} column {}", error.line(), error.column()),
        };
        Unreadable::new("the body", format!("is not {expected}: {found}"))
    })
}

/// A JSON object whose values are parsed when they are asked for.
#[derive(Default, Deserialize)]
pub(crate) struct Object<'a>(#[serde(borrow)] BTreeMap<String, &'a RawValue>);

impl<'a> Object<'a> {
    pub(crate) fn parse(raw: &'a RawValue) -> Option<Self> {
        serde_json::from_str(raw.get()).ok()
    }

    pub(crate) fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.0.get(key).copied()
    }

    pub(crate) fn array(&self, key: &str) -> Result<Vec<&'a RawValue>, Unreadable> {
        let raw = self.raw(key).ok_or_else(|| Unreadable::new(key, "is missing"))?;
        serde_json::from_str(raw.get()).map_err(|_| Unreadable::new(key, "is not an array"))
    }

    /// The `{type, data}` entries of the array at `key`.
    pub(crate) fn modules(&self, key: &str) -> Result<Vec<(String, &'a RawValue)>, Unreadable> {
        let entries = self.array(key)?.into_iter().filter_map(Self::parse);
        Ok(entries.filter_map(|entry| Some((entry.require("type", text).ok()?, entry.raw("data")?))).collect())
    }

    pub(crate) fn read<T>(&self, key: &str, convert: impl FnOnce(Value) -> Option<T>) -> Reading<T> {
        let Some(raw) = self.raw(key) else { return Reading::Missing };
        match serde_json::from_str(raw.get()).ok().and_then(convert) {
            Some(value) => Reading::Value(value),
            None => Reading::Unreadable(format!("{:.24}", raw.get())),
        }
    }

    /// Like [`Self::read`], but `null` and `""` are a value: none.
    pub(crate) fn read_optional<T>(&self, key: &str, convert: impl FnOnce(Value) -> Option<T>) -> Reading<Option<T>> {
        self.read(key, |value| if is_blank(&value) { Some(None) } else { convert(value).map(Some) })
    }

    pub(crate) fn require<T>(&self, key: &str, convert: impl FnOnce(Value) -> Option<T>) -> Result<T, Unreadable> {
        match self.read(key, convert) {
            Reading::Value(value) => Ok(value),
            Reading::Missing => Err(Unreadable::new(key, "is missing")),
            Reading::Unreadable(found) => Err(Unreadable::new(key, format!("cannot be read from {found}"))),
        }
    }

    /// Refuses an object that says it belongs to another product.
    pub(crate) fn check_item(&self, expected: Option<ItemNo>) -> Result<(), Unreadable> {
        match (self.read("itemNo", item_no), expected) {
            (Reading::Value(found), Some(expected)) if found != expected => {
                Err(Unreadable::new("itemNo", format!("is {found}, not {expected}")))
            }
            _ => Ok(()),
        }
    }
}

/// The keys that any of a list's objects has.
pub(crate) struct SiblingKeys<'a>(BTreeSet<&'a str>);

impl<'a> SiblingKeys<'a> {
    pub(crate) fn of(objects: &'a [Object]) -> Self {
        Self(objects.iter().flat_map(|object| object.0.keys().map(String::as_str)).collect())
    }

    /// A key that some siblings have and this one lacks is empty. One that all of them lack may have been renamed.
    pub(crate) fn read<T>(
        &self,
        object: &Object,
        key: &str,
        convert: impl FnOnce(Value) -> Option<T>,
    ) -> Reading<Option<T>> {
        match object.read_optional(key, convert) {
            Reading::Missing if self.0.contains(key) => Reading::Value(None),
            other => other,
        }
    }
}

pub(crate) fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// Text without its outer spaces, or a number as text.
pub(crate) fn text(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(composed(text.trim()).into_owned()).filter(|text| !text.is_empty()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// A whole number, or the same as text with or without thousands separators.
pub(crate) fn whole<T: TryFrom<u64>>(value: Value) -> Option<T> {
    whole_in(&text(value)?)
}

fn whole_in<T: TryFrom<u64>>(text: &str) -> Option<T> {
    let (integer, fraction) = text.split_once('.').unwrap_or((text, ""));
    let mut groups = integer.split(',');
    let first = groups.next()?;
    let is_grouped_by_thousands =
        !integer.contains(',') || ((1..=3).contains(&first.len()) && groups.all(|group| group.len() == 3));
    let digits = integer.replace(',', "");
    // "39.000" may be thirty-nine thousand, so only one or two zeros count as a fraction.
    let is_whole = matches!(fraction, "" | "0" | "00") && digits.bytes().all(|byte| byte.is_ascii_digit());
    let number = digits.parse().ok().filter(|&number| is_grouped_by_thousands && is_whole && number <= ItemNo::MAX)?;
    T::try_from(number).ok()
}

pub(crate) fn item_no(value: Value) -> Option<ItemNo> {
    ItemNo::new(whole(value)?).ok()
}

/// An amount of won, which may be 0, with or without its unit.
pub(crate) fn amount(value: Value) -> Option<u64> {
    whole_in(without_unit(&text(value)?, &["원", "₩", "￦", "KRW"]))
}

pub(crate) fn won(value: Value) -> Option<Won> {
    Won::new(amount(value)?).ok()
}

pub(crate) fn percent(value: Value) -> Option<u8> {
    whole_in(without_unit(&text(value)?, &["%", "％"])).filter(|&rate| rate <= 100)
}

/// A stock below 0 is oversold, which is none left.
pub(crate) fn stock(value: Value) -> Option<u32> {
    let text = text(value)?;
    let number = without_unit(&text, &["개"]);
    match number.strip_prefix('-') {
        Some(oversold) => whole_in::<u64>(oversold).map(|_| 0),
        None => whole_in(number),
    }
}

fn without_unit<'a>(text: &'a str, units: &[&str]) -> &'a str {
    units.iter().find_map(|unit| text.strip_suffix(unit).or_else(|| text.strip_prefix(unit))).unwrap_or(text).trim()
}

/// An address, with `https:` if it came without a scheme.
pub(crate) fn address(value: Value) -> Option<String> {
    let address = text(value)?;
    if is_active_address(&address) {
        return None;
    }
    Some(if address.starts_with("//") { format!("https:{address}") } else { address })
}

/// A shop puts a product's addresses into links and pictures as they are, where another scheme could run a script.
pub fn is_active_address(address: &str) -> bool {
    url::Url::parse(address).is_ok_and(|url| !matches!(url.scheme(), "http" | "https"))
}

pub(crate) fn flag(value: Value) -> Option<bool> {
    value.as_bool().or_else(|| value.as_str()?.parse().ok())
}
