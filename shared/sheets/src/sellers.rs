//! A spreadsheet of sellers.

use crawler_contract::{SellerRow, SheetContent};
use crawler_domain::{CrawlTerms, Interval, InvalidValue, Rule, Seller, SweepInterval, Time};

use crate::{
    BadFile,
    header::{Field, Layout},
    numbers::whole_number,
    row::{Row, bare_word, narrowed},
    sheet::{Parsed, Sheet},
};

const LAYOUT: Layout = Layout {
    fields: &[
        Field {
            name: "sellerId",
            titles: &["판매자id", "판매자아이디", "셀러id", "셀러아이디"],
            vague_titles: &["아이디", "판매자코드", "셀러코드", "판매자", "셀러", "seller"],
        },
        Field {
            name: "name",
            titles: &["sellername", "판매자명", "판매자이름", "셀러명", "셀러이름"],
            vague_titles: &["상호", "상호명", "업체명", "상점명", "스토어명", "판매자", "셀러", "이름", "seller"],
        },
        Field {
            name: "intervalDays",
            titles: &["수집주기", "수집간격", "크롤링주기"],
            vague_titles: &["주기", "간격"],
        },
        Field { name: "listing", titles: &["목록방식", "목록유형"], vague_titles: &["목록"] },
        Field { name: "mode", titles: &["수집방식", "수집모드"], vague_titles: &["모드"] },
        Field {
            name: "dailyRequests", titles: &["일일요청수", "하루요청수", "일요청수"], vague_titles: &["요청수"]
        },
        Field { name: "sweepMinutes", titles: &["목록확인주기", "목록주기"], vague_titles: &[] },
        Field { name: "schedule", titles: &["자동수집", "정기수집", "스케줄"], vague_titles: &[] },
    ],
};

pub fn read_sellers(bytes: &[u8]) -> Result<SheetContent<SellerRow>, BadFile> {
    let sheet = Sheet::read(bytes, &LAYOUT)?;
    sheet.records(|row| Ok(Parsed::Record(seller(&sheet, row)?)), |seller| seller.seller_id.clone())
}

fn seller(sheet: &Sheet, row: &Row) -> Result<SellerRow, InvalidValue> {
    let given = |field| Some(sheet.cell(row, field)).filter(|text| !text.is_empty());
    // A number that cannot be read becomes 0, which every rule refuses in its own words.
    let number =
        |field| given(field).map(|text| whole_number(text).and_then(|number| number.try_into().ok()).unwrap_or(0u32));
    let seller = SellerRow {
        seller_id: narrowed(sheet.cell(row, "sellerId")),
        name: given("name").map(str::to_owned),
        interval_days: number("intervalDays").map(i64::from),
        listing: given("listing").map(keyword),
        mode: given("mode").map(keyword),
        daily_requests: number("dailyRequests"),
        sweep_minutes: number("sweepMinutes").map(i64::from),
        schedule: given("schedule").map(yes_or_no).transpose()?,
    };
    check(&seller).map(|()| seller)
}

/// As registering it would, so that no import stops halfway.
fn check(row: &SellerRow) -> Result<(), InvalidValue> {
    let name = row.name.as_ref().unwrap_or(&row.seller_id);
    let mut seller = Seller::register(row.seller_id.parse()?, name.parse()?, Time::UNIX_EPOCH);
    let terms = CrawlTerms {
        interval: row.interval_days.map_or(Ok(seller.interval), Interval::of_days)?,
        listing: row.listing.as_deref().map_or(Ok(seller.listing), str::parse)?,
        mode: row.mode.as_deref().map_or(Ok(seller.mode), str::parse)?,
        daily_requests: row.daily_requests,
        sweep: row.sweep_minutes.map_or(Ok(seller.sweep), SweepInterval::of_minutes)?,
    };
    seller.configure(terms, Time::UNIX_EPOCH)
}

fn keyword(text: &str) -> String {
    let word = bare_word(text);
    match word.as_str() {
        "미니샵" | "미니숍" => "minishop",
        "검색" => "search",
        "전체" | "전체수집" => "full",
        "적응형" | "적응형수집" => "adaptive",
        other => other,
    }
    .to_owned()
}

fn yes_or_no(text: &str) -> Result<bool, InvalidValue> {
    match narrowed(text).to_lowercase().as_str() {
        "true" | "yes" | "y" | "1" | "o" | "○" | "예" | "네" | "사용" | "켜짐" | "참" => Ok(true),
        "false" | "no" | "n" | "0" | "x" | "×" | "아니오" | "아니요" | "미사용" | "꺼짐" | "거짓" => {
            Ok(false)
        }
        _ => Err(InvalidValue::new("schedule", Rule::one_of([true, false]))),
    }
}
