//! The languages in which people are addressed.

use serde_with::{DeserializeFromStr, SerializeDisplay};
use strum::{EnumString, VariantArray};

use crate::{InvalidValue, Rule};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    EnumString,
    VariantArray,
    SerializeDisplay,
    DeserializeFromStr,
)]
#[strum(serialize_all = "lowercase", parse_err_ty = InvalidValue, parse_err_fn = unknown_language)]
pub enum Language {
    #[default]
    En,
    Ko,
}

fn unknown_language(_: &str) -> InvalidValue {
    InvalidValue::new("language", Rule::one_of(Language::VARIANTS))
}
