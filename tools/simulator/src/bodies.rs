//! Response bodies in the marketplace's shapes. `noise` moves what the real ones move while a product stands still.

use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use crate::{Item, Quirks};

pub(crate) struct Bodies<'a> {
    pub(crate) quirks: &'a Quirks,
    pub(crate) noise: usize,
}

impl Bodies<'_> {
    pub(crate) fn minishop(&self, items: &[&Item], total: usize) -> String {
        let entries: Vec<_> = items.iter().enumerate().map(|(place, item)| self.entry(item, place)).collect();
        self.render(&json!({"count": total, "indexName": "items", "groupResult": self.ballast(700), "items": entries}))
    }

    pub(crate) fn search(&self, items: &[&Item], next: Option<String>) -> String {
        let module = |(place, item): (usize, &&Item)| json!({"type": "SearchItemV2", "data": self.entry(item, place)});
        let mut modules: Vec<_> = items.iter().enumerate().map(module).collect();
        modules.push(json!({"type": "VerticalMargin", "data": {"lineHeight": 10}}));
        self.render(&json!({"moduleList": modules, "nextApiUrl": next, "trackingInfos": [self.noise]}))
    }

    pub(crate) fn detail(&self, item: &Item) -> String {
        let images: Vec<_> =
            (1..=3).map(|n| format!("{}/_dims_/resize/{}", item.image(n), 500 + self.noise % 3 * 100)).collect();
        let stock: u32 = item.stock.values().sum();
        let mut modules = vec![
            json!({"type": "ProductBannersModule", "data": {"images": images, "timesales": []}}),
            json!({"type": "ProductInfoModule", "data": {
                "sellerId": item.seller, "itemNo": item.item_no, "itemName": item.name, "brandName": item.brand,
                "brandCode": item.brand_code(), "brandNameKr": item.korean_brand(),
                "headerCategoryCode": "W", "headerCategory": "여성", "largeCategoryCode": "16", "largeCategory": "의류",
                "normalPrice": item.original_price, "sellingPrice": item.selling_price, "discountPrice": item.price,
                "isSoldOut": item.is_sold_out(), "stock": stock, "catalogId": item.catalog_id(),
            }}),
            json!({"type": "ShippingModule", "data": {"items": [
                {"type": "SHIPPING", "data": {
                    "shippingType": "DOMESTIC", "shippingFee": 0, "shippingFeeType": "FREE", "isCustomsDuty": false,
                    "averageDeliveryDay": {"text": "평균 배송 1일 소요", "focusText": "1일 소요"},
                }},
            ]}}),
            json!({"type": "SellerModule", "data": {
                "sellerInfo": {"status": self.quirks.seller_status}, "sellerReviewSummary": {"reviewCount": 14_000 + self.noise},
            }}),
            json!({"type": "PromotionBannerModule", "data": self.ballast(140)}),
            json!({"type": "ProductDetailInfoModule", "data": {
                "itemNo": item.item_no, "itemStatus": "새상품", "originCountry": "이탈리아",
                "descriptionMarkUp": item.description,
            }}),
        ];
        if self.quirks.reordered {
            modules.reverse();
        }
        self.render(&json!({"moduleList": modules}))
    }

    pub(crate) fn options(&self, item: &Item) -> String {
        let option = |(number, stock): (&u64, &u32)| {
            json!({
                "optionNo": number, "itemNo": item.item_no, "color": "", "size": Item::size(*number),
                "shippingType": "NONE", "sizeGuide": "",
                "stock": if *stock == 0 && self.quirks.oversells { -1 } else { i64::from(*stock) },
            })
        };
        let mut options: Vec<_> = item.stock.iter().map(option).collect();
        if self.quirks.reordered {
            options.reverse();
        }
        self.render(&options.into())
    }

    fn entry(&self, item: &Item, place: usize) -> Value {
        let unit = if self.quirks.respelt { "원" } else { "" };
        let won =
            |amount: u64| if self.quirks.prices_as_numbers { json!(amount) } else { json!(with_commas(amount) + unit) };
        let mut entry = json!({
            "itemNo": item.item_no, "name": item.name, "brandName": item.brand, "imageUrlList": [item.image(1)],
            "landingUrl": item.url(),
            "originalPrice": won(item.original_price), "discountRate": "50",
            "tagList": [{"title": "무료배송", "textColor": "#888888"}], "likeCount": self.noise.to_string(),
            "webSpacingInfo": if place.is_multiple_of(2) { "odd" } else { "even" },
        });
        entry[&self.quirks.price_key] = won(item.price);
        entry
    }

    /// Facets and banners, which bring a body to the size of a real one.
    fn ballast(&self, count: usize) -> Value {
        let count = if self.quirks.full_size { count } else { 1 };
        (0..count)
            .map(|n| json!({"code": n, "title": "기획전 바로가기", "landingUrl": "https://marketplace.example/event"}))
            .collect()
    }

    fn render(&self, value: &Value) -> String {
        let text = if self.quirks.reordered { with_keys_reversed(value) } else { value.to_string() };
        if self.quirks.respelt { text.replace("https://images.", "//images.").nfd().collect() } else { text }
    }
}

fn with_commas(amount: u64) -> String {
    match amount {
        ..1000 => amount.to_string(),
        _ => format!("{},{:03}", with_commas(amount / 1000), amount % 1000),
    }
}

fn with_keys_reversed(value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            let field = |(key, value): (&String, &Value)| format!("{}:{}", json!(key), with_keys_reversed(value));
            format!("{{{}}}", fields.iter().rev().map(field).collect::<Vec<_>>().join(","))
        }
        Value::Array(values) => format!("[{}]", values.iter().map(with_keys_reversed).collect::<Vec<_>>().join(",")),
        scalar => scalar.to_string(),
    }
}
