//! The marketplace's endpoints.

use serde_with::{DeserializeFromStr, SerializeDisplay};
use strum::{EnumString, VariantArray};

use crate::{
    InvalidValue,
    error::{unknown_listing, unknown_type},
};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    EnumString,
    VariantArray,
    SerializeDisplay,
    DeserializeFromStr,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", parse_err_ty = InvalidValue, parse_err_fn = unknown_type::<Self>)]
pub enum TaskType {
    Minishop,
    Search,
    ProductDetail,
    ProductOption,
}

impl TaskType {
    pub const PRODUCT_PARTS: [Self; 2] = [Self::ProductDetail, Self::ProductOption];
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    EnumString,
    VariantArray,
    SerializeDisplay,
    DeserializeFromStr,
)]
#[strum(serialize_all = "lowercase", parse_err_ty = InvalidValue, parse_err_fn = unknown_listing::<Self>)]
pub enum ListingKind {
    Minishop,
    Search,
}

impl ListingKind {
    pub fn task_type(self) -> TaskType {
        match self {
            Self::Minishop => TaskType::Minishop,
            Self::Search => TaskType::Search,
        }
    }

    /// The pages that a listing of this many products should have.
    pub fn pages_for(self, products: u32) -> u32 {
        let page_size = match self {
            Self::Minishop => 500,
            Self::Search => 40,
        };
        products.div_ceil(page_size).max(1)
    }
}
