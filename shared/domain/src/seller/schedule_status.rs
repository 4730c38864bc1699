//! The states of a schedule.

use serde_with::{DeserializeFromStr, SerializeDisplay};
use strum::{EnumString, VariantArray};

use crate::{InvalidValue, error::unknown_status};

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
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", parse_err_ty = InvalidValue, parse_err_fn = unknown_status::<Self>)]
pub enum ScheduleStatus {
    Active,
    Inactive,
    Failed,
}
