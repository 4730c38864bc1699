//! Which products a search finds.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{InvalidValue, ItemNo, Product, Rule, SellerId, Won};

const MAX_QUERY_CHARS: usize = 500;
/// What comes before the item number in a product's address.
const BEFORE_ITEM_NO: [&str; 3] = ["product_detail", "item", "auction_products"];

/// Letters that people type plainly, and that Unicode does not take apart.
const UNDECOMPOSED: [(char, &str); 5] = [('ø', "o"), ('ł', "l"), ('đ', "d"), ('æ', "ae"), ('œ', "oe")];

/// What a search looks at in one product. Its texts are folded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SearchRow {
    #[serde(rename = "item")]
    pub item_no: ItemNo,
    #[serde(rename = "seller")]
    pub seller_id: SellerId,
    pub name: String,
    pub brands: Vec<String>,
    #[serde(rename = "code")]
    pub brand_code: Option<u64>,
    pub price: Won,
    #[serde(rename = "out")]
    pub sold_out: bool,
    pub removed: bool,
}

impl SearchRow {
    /// Nothing, unless the item was last announced as this seller's.
    pub fn of(product: &Product) -> Option<Self> {
        let removed = product.own_lineage()?.removed;
        let snapshot = product.snapshot()?;
        Some(Self {
            item_no: snapshot.item_no,
            name: folded(&snapshot.listing.name),
            brands: snapshot
                .listing
                .brand
                .iter()
                .chain(&snapshot.detail.brand_name_kr)
                .map(|brand| folded(brand))
                .collect(),
            brand_code: snapshot.detail.brand_code,
            price: snapshot.listing.price,
            sold_out: snapshot.sold_out(),
            removed,
            seller_id: snapshot.seller_id,
        })
    }
}

/// What somebody typed or pasted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SearchText {
    /// A number alone may be an item number or a model number.
    Words {
        words: Vec<String>,
        item: Option<ItemNo>,
    },
    Address(ItemNo),
}

impl SearchText {
    pub fn parse(text: &str) -> Result<Self, InvalidValue> {
        if text.chars().count() > MAX_QUERY_CHARS {
            return Err(InvalidValue::new("q", Rule::AtMostCharacters { max: MAX_QUERY_CHARS }));
        }
        let words: Vec<_> = text.split_whitespace().map(folded).filter(|word| !word.is_empty()).collect();
        Ok(match words.iter().find_map(|word| item_in_address(word)) {
            Some(item) => Self::Address(item),
            None => Self::Words { item: words.join(" ").parse().ok(), words },
        })
    }

    fn names(&self, wanted: ItemNo) -> bool {
        matches!(*self, Self::Words { item: Some(item), .. } | Self::Address(item) if item == wanted)
    }

    fn finds(&self, row: &SearchRow) -> bool {
        let occurs = |word: &String| row.name.contains(word) || row.brands.iter().any(|brand| brand.contains(word));
        self.names(row.item_no) || matches!(self, Self::Words { words, .. } if words.iter().all(occurs))
    }
}

/// A brand by either of its names, or by its code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BrandName(String);

impl BrandName {
    pub fn new(text: &str) -> Self {
        Self(folded(text))
    }

    fn is_of(&self, row: &SearchRow) -> bool {
        row.brands.contains(&self.0) || row.brand_code.is_some_and(|code| self.0.parse() == Ok(code))
    }
}

/// A product must meet all of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProductFilter {
    pub text: SearchText,
    pub seller_id: Option<SellerId>,
    pub brand: Option<BrandName>,
    pub sold_out: Option<bool>,
    pub prices: RangeInclusive<u64>,
    pub removed: bool,
}

impl ProductFilter {
    pub fn unremoved() -> Self {
        let text = SearchText::Words { words: Vec::new(), item: None };
        Self { text, seller_id: None, brand: None, sold_out: None, prices: 0..=u64::MAX, removed: false }
    }

    pub fn finds(&self, row: &SearchRow) -> bool {
        // Whoever has a product's number or link wants to know what became of it.
        (self.removed == row.removed || (row.removed && self.text.names(row.item_no)))
            && self.seller_id.as_ref().is_none_or(|seller| *seller == row.seller_id)
            && self.sold_out.is_none_or(|sold_out| sold_out == row.sold_out)
            && self.prices.contains(&row.price.get())
            && self.brand.as_ref().is_none_or(|brand| brand.is_of(row))
            && self.text.finds(row)
    }
}

/// The same whatever the text's spaces, accents, width, case or invisible marks.
pub fn folded(text: &str) -> String {
    let is_ignored = |c: &char| {
        let is_invisible = matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
        c.is_whitespace() || is_invisible || matches!(c, '\u{300}'..='\u{36f}')
    };
    // By way of capitals, so that ß meets SS and a final sigma meets any other.
    let letters = text.nfkd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).filter(|c| !is_ignored(c));
    let plain = |text: String, (letter, plain)| if text.contains(letter) { text.replace(letter, plain) } else { text };
    UNDECOMPOSED.into_iter().fold(letters.nfc().collect(), plain)
}

/// The address may stand among other words, or inside a login page's.
fn item_in_address(text: &str) -> Option<ItemNo> {
    let text = format!("/{}", text.replace("%2f", "/"));
    BEFORE_ITEM_NO.into_iter().find_map(|marker| {
        let (_, after) = text.split_once(&format!("/{marker}/"))?;
        after.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    })
}
