use crawler_domain::{Category, DetailReading, Reading};
use crawler_marketplace::{Unreadable, parse_detail};
use serde_json::{Value, json};

use crate::fixtures::*;

fn parse(body: &Value) -> Result<DetailReading, Unreadable> {
    parse_detail(item(ITEM), &encode(body))
}

fn read_with(pointer: &str, value: Value) -> DetailReading {
    parse(&with(detail_body(), pointer, value)).unwrap()
}

fn read_renamed(pointer: &str) -> DetailReading {
    parse(&renamed(detail_body(), pointer)).unwrap()
}

fn path(levels: &[(&str, &str)]) -> Reading<Vec<Category>> {
    let level = |&(code, name): &(&str, &str)| Category { code: code.to_owned(), name: Some(name.to_owned()) };
    Reading::Value(levels.iter().map(level).collect())
}

fn expected() -> DetailReading {
    DetailReading {
        is_seller_away: false,
        seller: "shop".to_owned(),
        categories: path(&[("W", "여성"), ("16", "가방"), ("16r01", "토트백")]),
        images: Reading::Value(["a", "b"].map(|name| format!("https://images.example/{name}.jpeg")).to_vec()),
        description: given("<p>따뜻한 코트</p>\n"),
        origin: given("이탈리아"),
        condition: given("새상품"),
        shipping_type: given("DOMESTIC"),
        shipping_fee: Reading::Value(Some(0)),
        sold_out: Reading::Value(false),
        brand_code: Reading::Missing,
        brand_name_kr: Reading::Missing,
        selling_price: Reading::Value(crawler_domain::Won::new(41_000).ok()),
        price: Reading::Value(crawler_domain::Won::new(39_000).unwrap()),
        stock: Reading::Missing,
        shipping_fee_type: Reading::Missing,
        customs_duty: Reading::Missing,
        delivery_text: Reading::Missing,
        catalog_id: Reading::Missing,
    }
}

#[test]
fn a_detail_is_gathered_from_its_modules_in_any_order() {
    let mut body = detail_body();
    assert_eq!(parse(&body), Ok(expected()));
    body["moduleList"].as_array_mut().unwrap().reverse();
    assert_eq!(parse(&body), Ok(expected()));
}

#[test]
fn a_modules_data_may_be_an_array() {
    let info = detail_body()["moduleList"][0]["data"].take();
    assert_eq!(read_with("/moduleList/0/data", Value::Array(vec![info])), expected());
}

#[test]
fn noise_and_other_spellings_of_a_value_change_nothing() {
    for (pointer, value) in [
        ("/moduleList/4/data/sellerInfo/trustPoint", json!(11)),
        ("/moduleList/1/data/images/0", json!("https://images.example/a.jpeg/_dims_/resize/9x9/extent/9x9")),
        ("/moduleList/0/data/largeCategoryCode", json!(16)),
        ("/moduleList/0/data/isSoldOut", json!("false")),
        ("/moduleList/2/data/items/1/data/shippingFee", json!("0")),
        ("/moduleList/5", Value::Null),
    ] {
        assert_eq!(read_with(pointer, value), expected(), "{pointer}");
    }
}

#[test]
fn only_the_info_module_is_required() {
    let mut body = detail_body();
    body["moduleList"].as_array_mut().unwrap().truncate(1);
    let detail = parse(&body).unwrap();
    assert_eq!((detail.categories, detail.images), (expected().categories, Reading::Missing));
    assert_eq!((detail.description, detail.shipping_fee), (Reading::Missing, Reading::Missing));
}

#[test]
fn an_error_names_what_is_missing() {
    assert_names(parse(&json!({})), "moduleList");
    assert_names(parse(&json!({"moduleList": []})), "ProductInfoModule");
    assert_names(parse(&with(detail_body(), "/moduleList/0/type", json!("InfoV2"))), "ProductInfoModule");
    assert_names(parse(&renamed(detail_body(), "/moduleList/0/data/sellerId")), "sellerId");
    assert_names(parse(&with(detail_body(), "/moduleList/0/data/sellerId", json!(""))), "sellerId");
}

#[test]
fn another_products_detail_is_refused() {
    assert_names(parse_detail(item(ITEM + 1), &encode(&detail_body())), "itemNo");
}

#[test]
fn a_numeric_seller_id_is_taken_as_its_digits() {
    assert_eq!(read_with("/moduleList/0/data/sellerId", json!(12345)).seller, "12345");
}

#[test]
fn the_category_path_has_as_many_levels_as_are_given() {
    let mut body = detail_body();
    body["moduleList"][0]["data"]["smallCategoryCode"] = json!("16r01r02");
    body["moduleList"][0]["data"]["smallCategory"] = json!("미니");
    let four = [("W", "여성"), ("16", "가방"), ("16r01", "토트백"), ("16r01r02", "미니")];
    assert_eq!(parse(&body).unwrap().categories, path(&four));
    assert_eq!(read_with("/moduleList/0/data/mediumCategoryCode", json!("")).categories, path(&four[..2]));
}

#[test]
fn a_renamed_field_is_missing_rather_than_empty() {
    assert_eq!(read_renamed("/moduleList/0/data/isSoldOut").sold_out, Reading::Missing);
    assert_eq!(read_renamed("/moduleList/0/data/largeCategoryCode").categories, Reading::Missing);
    assert_eq!(read_renamed("/moduleList/1/data/images").images, Reading::Missing);
    assert_eq!(read_renamed("/moduleList/2/data/items").shipping_type, Reading::Missing);
    assert_eq!(read_renamed("/moduleList/3/data/originCountry").origin, Reading::Missing);
}

#[test]
fn a_value_of_another_shape_is_unreadable() {
    assert_unreadable(&read_with("/moduleList/0/data/isSoldOut", json!("maybe")).sold_out);
    assert_unreadable(&read_with("/moduleList/0/data/largeCategory", json!(["가방"])).categories);
    assert_unreadable(&read_with("/moduleList/1/data/images/0", json!({"url": "a.jpeg"})).images);
    assert_unreadable(&read_with("/moduleList/1/data/images", json!(3)).images);
    assert_unreadable(&read_with("/moduleList/2/data/items/1/data/shippingFee", json!("무료")).shipping_fee);
}

#[test]
fn null_and_empty_text_are_no_value() {
    for blank in [Value::Null, json!("")] {
        assert_eq!(read_with("/moduleList/3/data/originCountry", blank.clone()).origin, Reading::Value(None));
        assert_eq!(read_with("/moduleList/1/data/images", blank).images, Reading::Value(Vec::new()));
    }
}

#[test]
fn a_long_description_is_kept_whole() {
    let html = "<p>설명</p>".repeat(12_000);
    assert_eq!(read_with("/moduleList/3/data/descriptionMarkUp", json!(html)).description, given(&html));
}

#[test]
fn a_picture_with_an_active_address_is_unreadable() {
    let mut body = detail_body();
    let banners = json!({"type": "ProductBannersModule", "data": {"images": ["javascript:go()"]}});
    body["moduleList"].as_array_mut().unwrap().insert(0, banners);
    assert!(matches!(parse(&body).unwrap().images, Reading::Unreadable(_)));
}

#[test]
fn a_seller_is_away_only_if_it_is_given_a_status_other_than_active() {
    for (status, is_away) in [(json!("IDLE"), true), (json!("ACTIVE"), false), (json!(""), false), (json!(null), false)]
    {
        let mut body = detail_body();
        let seller = json!({"type": "SellerModule", "data": {"sellerInfo": {"status": status}}});
        body["moduleList"].as_array_mut().unwrap().insert(0, seller);
        assert_eq!(parse(&body).unwrap().is_seller_away, is_away, "{status}");
    }
}
