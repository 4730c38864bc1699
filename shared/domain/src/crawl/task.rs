//! A task is one listing to walk, or one part of a product to read. It is stored in a [`crate::Work`].

use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use strum::{EnumString, VariantArray};

use crate::{InvalidValue, ItemNo, ReadPurpose, RequestUrl, SellerId, TaskId, TaskType, error::unknown_status};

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
pub enum TaskStatus {
    Waiting,
    Published,
    InProgress,
    Completed,
    Retry,
    Failed,
}

/// One task as it stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub id: TaskId,
    pub seller_id: SellerId,
    pub request_url: RequestUrl,
    pub status: TaskStatus,
    pub retry_count: u32,
    /// It is `FAILED` because its run ended first.
    pub cancelled: bool,
    pub error: Option<String>,
}

/// What a work holds of a product's task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Lettered", into = "Lettered")]
pub struct ProductTask {
    pub item: ItemNo,
    pub kind: TaskType,
    pub purpose: ReadPurpose,
    pub is_completed: bool,
}

/// A work is written four times, so twenty tasks are kept within one write unit. Each is its item, and a letter for each of
/// these that is so: `o`ptions, `a`bsent from the listing, `c`ompleted.
type Lettered = (ItemNo, String);

impl From<ProductTask> for Lettered {
    fn from(task: ProductTask) -> Self {
        let letters = [
            ('o', task.kind == TaskType::ProductOption),
            ('a', task.purpose == ReadPurpose::ConfirmAbsence),
            ('c', task.is_completed),
        ];
        (task.item, letters.into_iter().filter_map(|(letter, is_so)| is_so.then_some(letter)).collect())
    }
}

impl From<Lettered> for ProductTask {
    fn from((item, letters): Lettered) -> Self {
        Self {
            item,
            kind: if letters.contains('o') { TaskType::ProductOption } else { TaskType::ProductDetail },
            purpose: if letters.contains('a') { ReadPurpose::ConfirmAbsence } else { ReadPurpose::Update },
            is_completed: letters.contains('c'),
        }
    }
}
