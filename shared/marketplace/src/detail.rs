//! Reads a product's detail. Each field is read alone, so that one that has changed shape costs no other.

use std::collections::BTreeSet;

use crawler_domain::{Category, DetailReading, ItemNo, Reading, without_scheme};
use serde_json::{Value, value::RawValue};

use crate::{
    Unreadable,
    body::decode,
    json::{Object, address, amount, flag, is_blank, parse_body, stock, text, whole, won},
};

const CATEGORY_LEVELS: [&str; 4] = ["headerCategory", "largeCategory", "mediumCategory", "smallCategory"];
const RESIZE_SUFFIX: &str = "/_dims_/";

pub fn parse_detail(item: ItemNo, body: &[u8]) -> Result<DetailReading, Unreadable> {
    read_detail(Some(item), body)
}

pub(crate) fn read_detail(item: Option<ItemNo>, body: &[u8]) -> Result<DetailReading, Unreadable> {
    let body = decode(body);
    let modules = parse_body::<Object>(&body, "a JSON object")?.modules("moduleList")?;
    let info = find(&modules, "ProductInfoModule").ok_or_else(|| Unreadable::new("ProductInfoModule", "is missing"))?;
    info.check_item(item)?;
    let banners = find(&modules, "ProductBannersModule").unwrap_or_default();
    let about = find(&modules, "ProductDetailInfoModule").unwrap_or_default();
    let shipping = find(&modules, "ShippingModule").and_then(|module| find(&module.modules("items").ok()?, "SHIPPING"));
    let shipping = shipping.unwrap_or_default();
    Ok(DetailReading {
        seller: info.require("sellerId", text)?,
        is_seller_away: is_seller_away(&modules),
        brand_code: info.read_optional("brandCode", whole),
        brand_name_kr: info.read_optional("brandNameKr", text),
        selling_price: info.read_optional("sellingPrice", won),
        price: info.read("discountPrice", won),
        stock: info.read_optional("stock", stock),
        categories: categories(&info),
        images: banners.read("images", images),
        description: about.read_optional("descriptionMarkUp", |value| value.as_str().map(str::to_owned)),
        origin: about.read_optional("originCountry", text),
        condition: about.read_optional("itemStatus", text),
        shipping_type: shipping.read_optional("shippingType", text),
        shipping_fee: shipping.read_optional("shippingFee", amount),
        shipping_fee_type: shipping.read_optional("shippingFeeType", text),
        customs_duty: shipping.read_optional("isCustomsDuty", flag),
        delivery_text: shipping.read_optional("averageDeliveryDay", |mut days| text(days.get_mut("text")?.take())),
        catalog_id: info.read_optional("catalogId", whole).map(|id| id.filter(|&id| id > 0)),
        sold_out: info.read("isSoldOut", flag),
    })
}

/// A module's `data`, which is an object or an array that starts with one.
fn find<'a>(modules: &[(String, &'a RawValue)], kind: &str) -> Option<Object<'a>> {
    let &(_, data) = modules.iter().find(|(found, _)| found == kind)?;
    Object::parse(data).or_else(|| Object::parse(serde_json::from_str::<Vec<&RawValue>>(data.get()).ok()?.first()?))
}

/// Every capture says `ACTIVE`. What else it can say is not known, so a status that is absent means nothing.
fn is_seller_away(modules: &[(String, &RawValue)]) -> bool {
    let seller = find(modules, "SellerModule").unwrap_or_default();
    let status = seller.read("sellerInfo", |mut info| text(info.get_mut("status")?.take()));
    status.value().is_some_and(|status| !status.eq_ignore_ascii_case("ACTIVE"))
}

fn categories(info: &Object) -> Reading<Vec<Category>> {
    let mut path = Vec::new();
    for (depth, level) in CATEGORY_LEVELS.into_iter().enumerate() {
        match (info.read_optional(&format!("{level}Code"), text), info.read_optional(level, text)) {
            (Reading::Value(Some(code)), Reading::Value(name)) => path.push(Category { code, name }),
            (Reading::Unreadable(found), _) | (_, Reading::Unreadable(found)) => return Reading::Unreadable(found),
            (Reading::Value(None), _) => {}
            (Reading::Missing, Reading::Missing | Reading::Value(None)) if depth > 0 => {}
            // Half of a level, or no top level at all, is what a renamed key looks like.
            _ => return Reading::Missing,
        }
    }
    Reading::Value(path)
}

fn images(value: Value) -> Option<Vec<String>> {
    let urls = match value {
        Value::Array(urls) => urls,
        other => return is_blank(&other).then(Vec::new),
    };
    let original = |url: String| url.split(RESIZE_SUFFIX).next().unwrap_or_default().to_owned();
    let mut urls: Vec<_> =
        urls.into_iter().filter(|url| !is_blank(url)).map(|url| address(url).map(original)).collect::<Option<_>>()?;
    let mut seen = BTreeSet::new();
    urls.retain(|url| seen.insert(without_scheme(url).to_owned()));
    Some(urls)
}
