//! The log, and how far each destination has read it.

use crawler_domain::{EventSummary, InvalidValue, ItemNo, LogHead, LogPage};
use serde::{Deserialize, Serialize};

use super::{
    codec::HasRecord,
    values::{Micros, outbox_text, parse_all, parse_optional, parse_outbox, text_of, texts_of},
};
use crate::{Backfill, BackfillStage, CataloguePlace, EventPlace, LastEntry, LogPlace};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EventSummaryRecord {
    id: String,
    kind: String,
    item_no: u64,
    seller_id: String,
    version: u64,
    previous: Option<String>,
    occurred_at: Micros,
    topics: Vec<String>,
    drop_percent: u8,
    is_backfilled: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    former_seller: Option<String>,
}

impl HasRecord for EventSummary {
    type Record = EventSummaryRecord;

    fn to_record(&self) -> EventSummaryRecord {
        EventSummaryRecord {
            id: self.id.to_string(),
            kind: self.kind.to_string(),
            item_no: self.item_no.get(),
            seller_id: self.seller_id.to_string(),
            version: self.version,
            previous: text_of(self.previous.as_ref()),
            occurred_at: Micros(self.occurred_at),
            topics: texts_of(&self.topics),
            drop_percent: self.drop_percent,
            is_backfilled: self.is_backfilled,
            former_seller: text_of(self.former_seller.as_ref()),
        }
    }

    fn from_record(record: EventSummaryRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            id: record.id.parse()?,
            kind: record.kind.parse()?,
            item_no: ItemNo::new(record.item_no)?,
            seller_id: record.seller_id.parse()?,
            version: record.version,
            previous: parse_optional(record.previous)?,
            occurred_at: record.occurred_at.0,
            topics: parse_all(&record.topics)?,
            drop_percent: record.drop_percent,
            is_backfilled: record.is_backfilled,
            former_seller: parse_optional(record.former_seller)?,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EventPlaceRecord {
    event: EventSummaryRecord,
    number: Option<u64>,
}

impl HasRecord for EventPlace {
    type Record = EventPlaceRecord;

    fn to_record(&self) -> EventPlaceRecord {
        EventPlaceRecord { event: self.event.to_record(), number: self.number }
    }

    fn from_record(record: EventPlaceRecord) -> Result<Self, InvalidValue> {
        Ok(Self { event: EventSummary::from_record(record.event)?, number: record.number })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LogHeadRecord {
    last_number: u64,
}

impl HasRecord for LogHead {
    type Record = LogHeadRecord;

    fn to_record(&self) -> LogHeadRecord {
        LogHeadRecord { last_number: self.last_number }
    }

    fn from_record(record: LogHeadRecord) -> Result<Self, InvalidValue> {
        Ok(Self { last_number: record.last_number })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LogPageRecord {
    after: u64,
    events: Vec<EventSummaryRecord>,
    numbered_at: Micros,
}

impl HasRecord for LogPage {
    type Record = LogPageRecord;

    fn to_record(&self) -> LogPageRecord {
        LogPageRecord { after: self.after, events: self.events.to_record(), numbered_at: Micros(self.numbered_at) }
    }

    fn from_record(record: LogPageRecord) -> Result<Self, InvalidValue> {
        Ok(Self { after: record.after, events: Vec::from_record(record.events)?, numbered_at: record.numbered_at.0 })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BackfillRecord {
    stage: BackfillStageRecord,
    started_at: Micros,
    cursor: Option<String>,
}

impl HasRecord for Backfill {
    type Record = BackfillRecord;

    fn to_record(&self) -> BackfillRecord {
        BackfillRecord {
            stage: self.stage.to_record(),
            started_at: Micros(self.started_at),
            cursor: self.cursor.clone(),
        }
    }

    fn from_record(record: BackfillRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            stage: BackfillStage::from_record(record.stage)?,
            started_at: record.started_at.0,
            cursor: record.cursor,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum BackfillStageRecord {
    History,
    Stragglers,
    Done,
}

impl HasRecord for BackfillStage {
    type Record = BackfillStageRecord;

    fn to_record(&self) -> BackfillStageRecord {
        match self {
            Self::History => BackfillStageRecord::History,
            Self::Stragglers => BackfillStageRecord::Stragglers,
            Self::Done => BackfillStageRecord::Done,
        }
    }

    fn from_record(record: BackfillStageRecord) -> Result<Self, InvalidValue> {
        Ok(match record {
            BackfillStageRecord::History => Self::History,
            BackfillStageRecord::Stragglers => Self::Stragglers,
            BackfillStageRecord::Done => Self::Done,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LogPlaceRecord {
    outbox: Option<String>,
    number: u64,
    catalogue: Option<CataloguePlaceRecord>,
}

impl HasRecord for LogPlace {
    type Record = LogPlaceRecord;

    fn to_record(&self) -> LogPlaceRecord {
        LogPlaceRecord { outbox: outbox_text(self.outbox), number: self.number, catalogue: self.catalogue.to_record() }
    }

    fn from_record(record: LogPlaceRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            outbox: parse_outbox(record.outbox)?,
            number: record.number,
            catalogue: Option::from_record(record.catalogue)?,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CataloguePlaceRecord {
    after_seller: Option<String>,
    within: Option<(String, String)>,
}

impl HasRecord for CataloguePlace {
    type Record = CataloguePlaceRecord;

    fn to_record(&self) -> CataloguePlaceRecord {
        CataloguePlaceRecord {
            after_seller: text_of(self.after_seller.as_ref()),
            within: self.within.as_ref().map(|(seller, cursor)| (seller.to_string(), cursor.clone())),
        }
    }

    fn from_record(record: CataloguePlaceRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            after_seller: parse_optional(record.after_seller)?,
            within: record.within.map(|(seller, cursor)| seller.parse().map(|seller| (seller, cursor))).transpose()?,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LastEntryRecord {
    outbox: Option<String>,
    item_no: u64,
    id: String,
    version: u64,
    created_at: Micros,
}

impl HasRecord for LastEntry {
    type Record = LastEntryRecord;

    fn to_record(&self) -> LastEntryRecord {
        LastEntryRecord {
            outbox: outbox_text(self.outbox),
            item_no: self.item_no.get(),
            id: self.id.to_string(),
            version: self.version,
            created_at: Micros(self.created_at),
        }
    }

    fn from_record(record: LastEntryRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            outbox: parse_outbox(record.outbox)?,
            item_no: ItemNo::new(record.item_no)?,
            id: record.id.parse()?,
            version: record.version,
            created_at: record.created_at.0,
        })
    }
}
