use crawler_domain::*;

use crate::fixtures::*;

fn finds(text: &str) -> bool {
    let row = SearchRow {
        item_no: item(117_005_038),
        seller_id: "shop".parse().unwrap(),
        name: "manuela 카멜 코트 2526016011 strasse".to_owned(),
        brands: vec!["max mara".to_owned(), "막스마라".to_owned()],
        brand_code: None,
        price: won(1),
        sold_out: false,
        removed: false,
    };
    let text = SearchText::parse(text).unwrap();
    ProductFilter { text, seller_id: None, brand: None, sold_out: None, prices: 0..=1, removed: false }.finds(&row)
}

#[test]
fn every_word_must_occur_whatever_its_case_or_form() {
    for text in [
        "",
        "MANUELA 막스마라",
        "\u{110f}\u{1161}\u{1106}\u{1166}\u{11af}",
        "ＭＡＲＡ\u{3000}코트",
        "Straße",
        "\u{200b}코트",
    ] {
        assert!(finds(text), "{text}");
    }
    for text in ["manuela gucci", "카메", "mara막스"] {
        assert!(!finds(text), "{text}");
    }
}

#[test]
fn a_number_or_an_address_finds_its_product() {
    let login = "https://market.example/login?redirect=https%3A%2F%2Fmarket.example%2Fproduct_detail%2F117005038";
    for text in
        [" 117005038 ", "2526016011", "이것: market.example/m/product/product_detail/117005038?from=2#top", login]
    {
        assert!(finds(text), "{text}");
    }
    for text in ["11700503", "https://market.example/product_detail/2526016011"] {
        assert!(!finds(text), "{text}");
    }
    assert_eq!(SearchText::parse(&"a".repeat(501)).unwrap_err().field, "q");
}
