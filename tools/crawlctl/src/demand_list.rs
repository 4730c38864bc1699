//! A spreadsheet of the shop's weights.

use std::path::Path;

use anyhow::{Result, bail};
use crawler_contract::Weight;
use crawler_domain::{Demand, InvalidValue, ItemNo};

use crate::{
    numbers::{Notation, has_lost_digits, whole_number},
    sheet::{Layout, Sheet},
};

const WEIGHTS: [&str; 4] = ["weight", "demand", "views", "orders"];
const LAYOUT: Layout = Layout {
    fields: &["itemNo", "weight", "demand", "views", "orders"],
    key: "itemNo",
    one_of: &WEIGHTS,
    noun: "product",
};

pub(crate) fn read(file: &Path) -> Result<Vec<Weight>> {
    let sheet = Sheet::open(file, &LAYOUT)?;
    let column = match WEIGHTS.into_iter().filter(|field| sheet.has(field)).collect::<Vec<_>>()[..] {
        [only] | [only @ "weight", ..] => only,
        ref several => bail!("it has the columns {}; call the one to use weight", several.join(" and ")),
    };
    // Where commas separate the cells, a point comes before the decimals.
    let notation = Notation::shown_by(sheet.column(column)).or((sheet.delimiter == b',').then_some(Notation::Point));
    sheet.records(
        |row| {
            Ok::<_, InvalidValue>(Weight {
                item_no: item_no(sheet.cell(row, "itemNo"))?.get(),
                weight: weight(sheet.cell(row, column), notation)?.weight(),
            })
        },
        |weight| weight.item_no.to_string(),
    )
}

fn item_no(text: &str) -> Result<ItemNo, InvalidValue> {
    match whole_number(text) {
        Some(number) if has_lost_digits(text, number) => Err(InvalidValue::new(
            "itemNo",
            format!("{text} has been rounded; format its column as text, and save again"),
        )),
        number => ItemNo::new(number.unwrap_or(0)),
    }
}

fn weight(text: &str, notation: Option<Notation>) -> Result<Demand, InvalidValue> {
    let number = match (Notation::Point.read(text), Notation::Comma.read(text)) {
        (Some(one), Some(other)) if one != other => {
            let rule = format!(
                "{text} could be {one} or {other}; save the column without thousands separators, to two decimals"
            );
            notation.ok_or_else(|| InvalidValue::new("weight", rule))?.read(text)
        }
        (one, other) => one.or(other),
    };
    // What is no number is refused in the rule's own words.
    Demand::new(number.unwrap_or(f64::NAN))
}
