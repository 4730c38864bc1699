//! A batch of tasks. It is written four times, so it is kept within one write unit.

use crawler_domain::{Batch, BatchState, BatchedTask, InvalidValue, ItemNo, ReadPurpose, TaskType};
use serde::{Deserialize, Serialize};

use super::{codec::HasRecord, values::Micros};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BatchRecord {
    id: String,
    seller_id: String,
    priority: String,
    status: String,
    tasks: Vec<BatchedTaskRecord>,
    review_at: Micros,
    lease_until: Micros,
}

impl HasRecord for Batch {
    type Record = BatchRecord;

    fn to_record(&self) -> BatchRecord {
        BatchRecord {
            id: self.id.to_string(),
            seller_id: self.seller_id.to_string(),
            priority: self.priority.to_string(),
            status: self.status.to_string(),
            tasks: self.tasks.to_record(),
            review_at: Micros(self.review_at),
            lease_until: Micros(self.lease_until),
        }
    }

    fn from_record(record: BatchRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(BatchState {
            id: record.id.parse()?,
            seller_id: record.seller_id.parse()?,
            priority: record.priority.parse()?,
            status: record.status.parse()?,
            tasks: Vec::from_record(record.tasks)?,
            review_at: record.review_at.0,
            lease_until: record.lease_until.0,
        }))
    }
}

/// The item, and a letter for each of these that is so: `o`ptions, `a`bsent from the listing, `c`ompleted.
#[derive(Serialize, Deserialize)]
pub(crate) struct BatchedTaskRecord(u64, String);

impl HasRecord for BatchedTask {
    type Record = BatchedTaskRecord;

    fn to_record(&self) -> BatchedTaskRecord {
        let letters = [
            ('o', self.kind == TaskType::ProductOption),
            ('a', self.purpose == ReadPurpose::ConfirmAbsence),
            ('c', self.is_completed),
        ];
        BatchedTaskRecord(
            self.item.get(),
            letters.into_iter().filter_map(|(letter, is_so)| is_so.then_some(letter)).collect(),
        )
    }

    fn from_record(BatchedTaskRecord(item, letters): BatchedTaskRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            item: ItemNo::new(item)?,
            kind: if letters.contains('o') { TaskType::ProductOption } else { TaskType::ProductDetail },
            purpose: if letters.contains('a') { ReadPurpose::ConfirmAbsence } else { ReadPurpose::Update },
            is_completed: letters.contains('c'),
        })
    }
}
