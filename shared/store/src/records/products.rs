//! A product's fields.

use std::ops::Not;

use crawler_domain::{
    Category, Detail, InvalidValue, ItemNo, Listing, Part, Parts, PriceState, ProductOption, Shipping, Won,
};
use serde::{Deserialize, Serialize};

use super::{
    codec::HasRecord,
    prices::PriceStateRecord,
    upgrade::{self, Upgrade},
    values::{parse_optional, text_of},
};
use crate::product_items::PartsItem;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PartsItemRecord {
    seller_id: String,
    item_no: u64,
    parts: PartsRecord,
    edition: u32,
    #[serde(default)]
    is_text_counted: bool,
}

impl HasRecord for PartsItem {
    type Record = PartsItemRecord;

    const UPGRADE: Upgrade = upgrade::parts;

    fn to_record(&self) -> PartsItemRecord {
        PartsItemRecord {
            seller_id: self.seller_id.to_string(),
            item_no: self.item_no.get(),
            parts: self.parts.to_record(),
            edition: self.edition,
            is_text_counted: self.is_text_counted,
        }
    }

    fn from_record(record: PartsItemRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            seller_id: record.seller_id.parse()?,
            item_no: ItemNo::new(record.item_no)?,
            parts: Parts::from_record(record.parts)?,
            edition: record.edition,
            is_text_counted: record.is_text_counted,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PartsRecord {
    listing: Option<PartRecord<ListingRecord>>,
    detail: Option<PartRecord<DetailRecord>>,
    options: Option<PartRecord<Vec<ProductOptionRecord>>>,
    price: PriceStateRecord,
}

impl HasRecord for Parts {
    type Record = PartsRecord;

    fn to_record(&self) -> PartsRecord {
        PartsRecord {
            listing: self.listing.to_record(),
            detail: self.detail.to_record(),
            options: self.options.to_record(),
            price: self.price.to_record(),
        }
    }

    fn from_record(record: PartsRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            listing: Option::from_record(record.listing)?,
            detail: Option::from_record(record.detail)?,
            options: Option::from_record(record.options)?,
            price: PriceState::from_record(record.price)?,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PartRecord<R> {
    value: R,
    hash: Option<String>,
    parser_version: u32,
    #[serde(default, skip_serializing_if = "Not::not")]
    is_mixed: bool,
}

impl<T: HasRecord> HasRecord for Part<T> {
    type Record = PartRecord<T::Record>;

    fn to_record(&self) -> Self::Record {
        PartRecord {
            value: self.value.to_record(),
            hash: text_of(self.hash.as_ref()),
            parser_version: self.parser_version,
            is_mixed: self.is_mixed,
        }
    }

    fn from_record(record: Self::Record) -> Result<Self, InvalidValue> {
        Ok(Self {
            value: T::from_record(record.value)?,
            hash: parse_optional(record.hash)?,
            parser_version: record.parser_version,
            is_mixed: record.is_mixed,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ListingRecord {
    name: String,
    brand: Option<String>,
    url: Option<String>,
    price: u64,
    original_price: Option<u64>,
    discount_rate: Option<u8>,
}

impl HasRecord for Listing {
    type Record = ListingRecord;

    fn to_record(&self) -> ListingRecord {
        ListingRecord {
            name: self.name.clone(),
            brand: self.brand.clone(),
            url: self.url.clone(),
            price: self.price.get(),
            original_price: self.original_price.map(Won::get),
            discount_rate: self.discount_rate,
        }
    }

    fn from_record(record: ListingRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            name: record.name,
            brand: record.brand,
            url: record.url,
            price: Won::new(record.price)?,
            original_price: record.original_price.map(Won::new).transpose()?,
            discount_rate: record.discount_rate,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DetailRecord {
    categories: Vec<CategoryRecord>,
    images: Vec<String>,
    description: Option<String>,
    origin: Option<String>,
    condition: Option<String>,
    shipping: ShippingRecord,
    sold_out: bool,
    #[serde(default)]
    brand_code: Option<u64>,
    #[serde(default)]
    brand_name_kr: Option<String>,
    #[serde(default)]
    selling_price: Option<u64>,
    #[serde(default)]
    stock: Option<u32>,
}

impl HasRecord for Detail {
    type Record = DetailRecord;

    fn to_record(&self) -> DetailRecord {
        DetailRecord {
            categories: self.categories.to_record(),
            images: self.images.clone(),
            description: text_of(self.description.as_ref()),
            origin: self.origin.clone(),
            condition: self.condition.clone(),
            shipping: self.shipping.to_record(),
            sold_out: self.sold_out,
            brand_code: self.brand_code,
            brand_name_kr: self.brand_name_kr.clone(),
            selling_price: self.selling_price.map(Won::get),
            stock: self.stock,
        }
    }

    fn from_record(record: DetailRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            categories: Vec::from_record(record.categories)?,
            images: record.images,
            description: parse_optional(record.description)?,
            origin: record.origin,
            condition: record.condition,
            shipping: Shipping::from_record(record.shipping)?,
            sold_out: record.sold_out,
            brand_code: record.brand_code,
            brand_name_kr: record.brand_name_kr,
            selling_price: record.selling_price.map(Won::new).transpose()?,
            stock: record.stock,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CategoryRecord {
    code: String,
    name: Option<String>,
}

impl HasRecord for Category {
    type Record = CategoryRecord;

    fn to_record(&self) -> CategoryRecord {
        CategoryRecord { code: self.code.clone(), name: self.name.clone() }
    }

    fn from_record(record: CategoryRecord) -> Result<Self, InvalidValue> {
        Ok(Self { code: record.code, name: record.name })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ShippingRecord {
    kind: Option<String>,
    fee: Option<u64>,
    #[serde(default)]
    fee_type: Option<String>,
    #[serde(default)]
    customs_duty: Option<bool>,
}

impl HasRecord for Shipping {
    type Record = ShippingRecord;

    fn to_record(&self) -> ShippingRecord {
        ShippingRecord {
            kind: self.kind.clone(),
            fee: self.fee,
            fee_type: self.fee_type.clone(),
            customs_duty: self.customs_duty,
        }
    }

    fn from_record(record: ShippingRecord) -> Result<Self, InvalidValue> {
        Ok(Self { kind: record.kind, fee: record.fee, fee_type: record.fee_type, customs_duty: record.customs_duty })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ProductOptionRecord {
    option_no: u64,
    color: Option<String>,
    size: Option<String>,
    stock: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    size_guide: Option<String>,
}

impl HasRecord for ProductOption {
    type Record = ProductOptionRecord;

    fn to_record(&self) -> ProductOptionRecord {
        ProductOptionRecord {
            option_no: self.option_no,
            color: self.color.clone(),
            size: self.size.clone(),
            stock: self.stock,
            size_guide: self.size_guide.clone(),
        }
    }

    fn from_record(record: ProductOptionRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            option_no: record.option_no,
            color: record.color,
            size: record.size,
            stock: record.stock,
            size_guide: record.size_guide,
        })
    }
}
