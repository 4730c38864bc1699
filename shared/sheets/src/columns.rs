//! The columns of an export. New ones go at the end, since programs may read them by position.

use chrono::{DateTime, SecondsFormat, Utc};
use crawler_contract::{Offer, ProductOption, StoredProduct};
use crawler_domain::Language;
use serde_json::{Value, json};

/// One row of an export: a product, or one of its sizes.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub(crate) stored: &'a StoredProduct,
    pub(crate) option: Option<&'a ProductOption>,
}

pub(crate) struct Column {
    pub(crate) name: &'static str,
    korean: &'static str,
    pub(crate) value: fn(Line<'_>) -> Value,
}

impl Column {
    pub(crate) fn title(&self, language: Language) -> &'static str {
        match language {
            Language::En => self.name,
            Language::Ko => self.korean,
        }
    }
}

const fn column(name: &'static str, korean: &'static str, value: fn(Line<'_>) -> Value) -> Column {
    Column { name, korean, value }
}

pub(crate) const OF_PRODUCT: &[Column] = &[
    column("itemNo", "상품번호", |line| json!(line.stored.product.item_no)),
    column("sellerId", "판매자 ID", |line| json!(line.stored.product.seller_id)),
    column("name", "상품명", |line| json!(line.stored.product.name)),
    column("brand", "브랜드", |line| json!(line.stored.product.brand)),
    column("price", "머스트잇 판매가", |line| json!(line.stored.product.price)),
    column("originalPrice", "정가", |line| json!(line.stored.product.original_price)),
    column("discountRate", "할인율", |line| json!(line.stored.product.discount_rate)),
    column("currency", "통화", |line| json!(line.stored.product.currency)),
    column("soldOut", "품절", |line| json!(line.stored.product.sold_out)),
    column("listed", "판매중", |line| json!(line.stored.product.listed)),
    column("totalStock", "총 재고", |line| json!(line.stored.product.total_stock)),
    column("options", "옵션", options),
    column("categories", "카테고리", categories),
    column("origin", "원산지", |line| json!(line.stored.product.origin)),
    column("condition", "상품 상태", |line| json!(line.stored.product.condition)),
    column("shippingType", "배송 구분", |line| json!(line.stored.product.shipping.kind)),
    column("shippingFee", "배송비", |line| json!(line.stored.product.shipping.fee)),
    column("url", "상품 링크", |line| json!(line.stored.product.url)),
    column("images", "이미지", |line| json!(line.stored.product.images.join(" "))),
    column("version", "버전", |line| json!(line.stored.version)),
    column("priceCheckedAt", "가격 확인 시각", |line| time(line.stored.price_checked_at)),
    column("stockCheckedAt", "재고 확인 시각", |line| time(line.stored.stock_checked_at)),
    column("brandCode", "브랜드 코드", |line| json!(line.stored.product.brand_code)),
    column("brandNameKr", "브랜드 한글명", |line| json!(line.stored.product.brand_name_kr)),
    column("sellingPrice", "쿠폰 적용 전 가격", |line| json!(line.stored.product.selling_price)),
    column("shippingFeeType", "배송비 유형", |line| json!(line.stored.product.shipping.fee_type)),
    column("customsDuty", "관부가세", |line| json!(line.stored.product.shipping.customs_duty)),
];

/// A product without options has its own stock here.
pub(crate) const OF_SIZE: &[Column] = &[
    column("optionNo", "옵션번호", |line| json!(line.option.map(|option| option.option_no))),
    column("color", "색상", |line| json!(line.option.map(|option| &option.color))),
    column("size", "사이즈", |line| json!(line.option.map(|option| &option.size))),
    column("stock", "재고", |line| {
        json!(line.option.map(|option| option.stock.into()).or(line.stored.product.total_stock))
    }),
];

/// After the size's columns too, since they came later. A row of one size has that size's stock.
pub(crate) const OF_OFFER: &[Column] = &[
    column("offerName", "쇼핑몰 상품명", |line| json!(offer(line).map(|offer| &offer.name))),
    column("offerCost", "원가", |line| json!(offer(line).map(|offer| offer.cost))),
    column("offerPrice", "쇼핑몰 판매가", |line| json!(offer(line).map(|offer| offer.price))),
    column("offerProfit", "순이익", |line| json!(offer(line).map(|offer| offer.profit))),
    column("offerStock", "쇼핑몰 재고", |line| {
        json!(offer(line).map(|offer| offer.stock_of(line.option.map(|option| option.option_no))))
    }),
    column("offerWithheld", "판매 보류 사유", |line| json!(offer(line).map(|offer| offer.withheld))),
];

fn offer(line: Line<'_>) -> Option<&Offer> {
    line.stored.product.offer.as_ref()
}

fn categories(line: Line<'_>) -> Value {
    let names = line.stored.product.categories.iter().map(|category| category.name.as_deref().unwrap_or_default());
    json!(names.collect::<Vec<_>>().join(" > "))
}

fn options(line: Line<'_>) -> Value {
    let with_stock = |option: &ProductOption| {
        let labels: Vec<_> = [option.color.as_deref(), option.size.as_deref()].into_iter().flatten().collect();
        let label = if labels.is_empty() { option.option_no.to_string() } else { labels.join(" ") };
        format!("{label}: {}", option.stock)
    };
    json!(line.stored.product.options.iter().map(with_stock).collect::<Vec<_>>().join(" | "))
}

fn time(time: Option<DateTime<Utc>>) -> Value {
    json!(time.map(|time| time.to_rfc3339_opts(SecondsFormat::AutoSi, true)))
}
