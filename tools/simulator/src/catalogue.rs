//! What the simulated sellers have for sale.

use std::collections::BTreeMap;

use serde::Serialize;

const BRANDS: [&str; 6] = ["Max Mara", "STONE ISLAND", "Maison Margiela", "PRADA", "Lemaire", "Vivienne Westwood"];
const GOODS: [&str; 7] =
    ["울 코트", "캐시미어 니트", "레더 숄더백", "스니커즈", "실크 스카프", "데님 팬츠", "카드 지갑"];
const COLOURS: [&str; 5] = ["블랙", "네이비", "카멜", "아이보리", "그레이"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub item_no: u64,
    pub seller: String,
    pub name: String,
    pub brand: String,
    pub price: u64,
    /// Before coupons.
    pub selling_price: u64,
    /// 0 is none.
    pub original_price: u64,
    /// By option number.
    pub stock: BTreeMap<u64, u32>,
    pub description: String,
    /// An unlisted item still has a detail and options.
    pub listed: bool,
    /// Its detail says sold out, whatever its sizes say.
    pub marked_sold_out: bool,
    /// A former seller whose mini-shop has not caught up, and still shows it.
    pub also_listed_by: Option<String>,
}

impl Item {
    pub fn is_sold_out(&self) -> bool {
        self.marked_sold_out || (!self.stock.is_empty() && self.stock.values().all(|&stock| stock == 0))
    }

    pub fn catalog_id(&self) -> u64 {
        self.item_no / 2
    }

    pub fn brand_code(&self) -> u64 {
        self.brand.bytes().map(u64::from).sum()
    }

    pub fn korean_brand(&self) -> String {
        format!("{} 코리아", self.brand)
    }

    pub fn url(&self) -> String {
        format!("https://marketplace.example/product_detail/{}", self.item_no)
    }

    pub fn image(&self, number: u32) -> String {
        format!("https://images.marketplace.example/{}/{number}.jpeg", self.item_no)
    }

    pub fn size(option_no: u64) -> String {
        format!("IT {}", 38 + option_no % 40 * 2)
    }
}

#[derive(Default)]
pub struct Catalogue {
    pub items: BTreeMap<u64, Item>,
    removed: BTreeMap<u64, Item>,
    made: u64,
}

impl Catalogue {
    /// Makes up products for a seller, and returns their numbers.
    pub fn add(&mut self, seller: &str, count: usize) -> Vec<u64> {
        (0..count).map(|_| self.add_one(seller)).collect()
    }

    fn add_one(&mut self, seller: &str) -> u64 {
        self.made += 1;
        let item_no = 117_000_000 + self.made;
        let pick = |choices: &[&'static str]| choices[self.made as usize % choices.len()];
        let price = 120_000 + item_no * 37 % 977 * 900;
        let item = Item {
            item_no,
            seller: seller.to_owned(),
            name: format!("{} ({}) {:05}", pick(&GOODS), pick(&COLOURS), self.made),
            brand: pick(&BRANDS).to_owned(),
            price,
            selling_price: price + 5_000,
            original_price: price * 2,
            stock: (0..3).map(|size| (item_no * 40 + size, ((item_no + size) % 4 + 1) as u32)).collect(),
            description: format!("<p align=\"center\">{} 정품, 상품 번호 {item_no}</p>", pick(&BRANDS)),
            listed: true,
            marked_sold_out: false,
            also_listed_by: None,
        };
        self.items.insert(item_no, item);
        item_no
    }

    /// Nothing, if there is no such item.
    pub(crate) fn remove(&mut self, item_no: u64) -> Option<()> {
        self.removed.insert(item_no, self.items.remove(&item_no)?);
        Some(())
    }

    /// Brings an item back as it was when it was removed.
    pub(crate) fn restore(&mut self, item_no: u64) -> Option<()> {
        self.items.insert(item_no, self.removed.remove(&item_no)?);
        Some(())
    }

    pub(crate) fn newest_first(&self, keep: impl Fn(&Item) -> bool) -> Vec<&Item> {
        self.items.values().rev().filter(|item| keep(item)).collect()
    }
}
