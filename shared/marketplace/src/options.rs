//! Reads a product's options and their stock.

use crawler_domain::{ItemNo, OptionReading};
use serde_json::value::RawValue;

use crate::{
    Unreadable,
    body::decode,
    json::{Object, SiblingKeys, parse_body, stock, text, whole},
};

const MAX_OPTIONS: usize = 20_000;
const EXPECTED: &str = "a JSON array of options";

pub fn parse_options(item: ItemNo, body: &[u8]) -> Result<Vec<OptionReading>, Unreadable> {
    read_options(Some(item), body)
}

pub(crate) fn read_options(item: Option<ItemNo>, body: &[u8]) -> Result<Vec<OptionReading>, Unreadable> {
    let body = decode(body);
    let count = parse_body::<Vec<&RawValue>>(&body, EXPECTED)?.len();
    if count > MAX_OPTIONS {
        return Err(Unreadable::new("the body", format!("holds {count} options, and the limit is {MAX_OPTIONS}")));
    }
    let options: Vec<Object> = parse_body(&body, EXPECTED)?;
    let keys = SiblingKeys::of(&options);
    let mut readings = Vec::with_capacity(count);
    for option in &options {
        option.check_item(item)?;
        readings.push(OptionReading {
            option_no: option.require("optionNo", whole)?,
            color: keys.read(option, "color", text),
            size: keys.read(option, "size", text),
            size_guide: keys.read(option, "sizeGuide", text),
            stock: option.read("stock", stock),
        });
    }
    readings.sort_by_key(|reading| reading.option_no);
    readings.dedup();
    // Which of two different rows won would depend on their order, and order is no change.
    match readings.windows(2).find(|pair| pair[0].option_no == pair[1].option_no) {
        Some(pair) => {
            Err(Unreadable::new("optionNo", format!("{} appears twice with different values", pair[0].option_no)))
        }
        None => Ok(readings),
    }
}
