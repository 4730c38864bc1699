//! What a run decides to read, before there is a task for it.

use serde_with::{DeserializeFromStr, SerializeDisplay};
use strum::{EnumString, VariantArray};

use crate::{InvalidValue, ItemNo, TaskType, error::unknown_type};

/// The order in which a seller's tasks are served.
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
pub enum Priority {
    /// A listing or a refresh. It also goes ahead of other sellers' turns.
    Urgent,
    Changed,
    Routine,
}

/// Why a product is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadPurpose {
    Update,
    /// The run's complete listing lacked the product, so a 404 confirms its removal.
    ConfirmAbsence,
    /// A customer is about to buy it, so a 404 takes it off sale.
    Check,
}

/// One part of one product that a run is to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlannedRead {
    pub item: ItemNo,
    pub kind: TaskType,
    pub priority: Priority,
    pub purpose: ReadPurpose,
}

impl PlannedRead {
    pub fn refresh(item: ItemNo, part: TaskType) -> Self {
        Self { item, kind: part, priority: Priority::Urgent, purpose: ReadPurpose::Update }
    }
}
