//! A spreadsheet of the shop's weights, which is usually a report from its analytics.

use crawler_contract::{FileFault, LeftOut, SheetContent, Weight};
use crawler_domain::{Demand, InvalidValue, ItemNo, Rule};

use crate::{
    BadFile,
    header::{Field, Layout},
    numbers::{Notation, has_lost_digits, whole_number},
    row::Row,
    sheet::{Parsed, Sheet},
};

const LAYOUT: Layout = Layout {
    fields: &[
        Field {
            name: "itemNo",
            titles: &["itemnumber", "상품번호", "상품no", "머스트잇상품번호"],
            vague_titles: &["상품코드", "상품id", "아이템번호", "제품번호"],
        },
        Field { name: "weight", titles: &["가중치"], vague_titles: &[] },
        Field { name: "demand", titles: &["수요"], vague_titles: &["인기도"] },
        Field {
            name: "views",
            titles: &["조회수", "상품조회수"],
            vague_titles: &["조회", "페이지뷰", "클릭수", "방문수"],
        },
        Field {
            name: "orders",
            titles: &["주문수", "주문건수"],
            vague_titles: &["주문수량", "판매수량", "판매량", "판매수", "결제수", "구매수"],
        },
    ],
};

pub fn read_weights(bytes: &[u8]) -> Result<SheetContent<Weight>, BadFile> {
    let sheet = Sheet::read(bytes, &LAYOUT)?;
    let column = weight_column(&sheet).map_err(|fault| BadFile::at(sheet.header.number, fault))?;
    let notation = sheet.notation_of(column);
    let parse = |row: &Row| {
        let text = sheet.cell(row, column);
        // Reports write a dash where they have no figure.
        if matches!(text, "" | "-" | "–" | "—") {
            return Ok(Parsed::LeftOut(LeftOut::NoWeight));
        }
        let item_no = item_no(sheet.cell(row, "itemNo"))?.get();
        Ok(Parsed::Record(Weight { item_no, weight: weight(text, notation)?.weight() }))
    };
    sheet.records(parse, |weight| weight.item_no.to_string())
}

fn weight_column(sheet: &Sheet) -> Result<&'static str, FileFault> {
    let candidates = || LAYOUT.fields[1..].iter().map(|field| field.name);
    match candidates().filter(|field| sheet.has(field)).collect::<Vec<_>>()[..] {
        [] => Err(FileFault::MissingColumn { any_of: candidates().map(str::to_owned).collect() }),
        [only] | [only @ "weight", ..] => Ok(only),
        ref several => {
            Err(FileFault::SeveralWeights { columns: several.iter().map(|&name| name.to_owned()).collect() })
        }
    }
}

fn item_no(text: &str) -> Result<ItemNo, InvalidValue> {
    match whole_number(text) {
        Some(number) if has_lost_digits(text, number) => {
            Err(InvalidValue::new("itemNo", Rule::NotRounded { value: text.to_owned() }))
        }
        number => ItemNo::new(number.unwrap_or(0)),
    }
}

fn weight(text: &str, notation: Option<Notation>) -> Result<Demand, InvalidValue> {
    let number = match (Notation::Point.read(text), Notation::Comma.read(text)) {
        (Some(one), Some(other)) if one != other => {
            let ambiguous = || InvalidValue::new("weight", Rule::Unambiguous { value: text.to_owned(), one, other });
            notation.ok_or_else(ambiguous)?.read(text)
        }
        (one, other) => one.or(other),
    };
    // What is no number is refused in the rule's own words.
    Demand::new(number.unwrap_or(f64::NAN))
}
