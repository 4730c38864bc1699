//! The entries of both kinds of outbox.

use crawler_domain::{
    Delivery, DeliveryAttempt, DeliveryState, EntryContent, InvalidValue, ItemNo, ProductOutbox, ProductOutboxState,
    RulePayload, SchedulerOutbox, SchedulerOutboxState,
};
use serde::{Deserialize, Serialize};

use super::{
    codec::HasRecord,
    values::{Micros, outbox_text, parse_optional, parse_outbox, text_of, time_of},
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DeliveryRecord {
    status: String,
    retry_count: u32,
    error: Option<String>,
    due_at: Micros,
    sent_at: Option<Micros>,
}

impl HasRecord for Delivery {
    type Record = DeliveryRecord;

    fn to_record(&self) -> DeliveryRecord {
        DeliveryRecord {
            status: self.status.to_string(),
            retry_count: self.retry_count,
            error: self.error.clone(),
            due_at: Micros(self.due_at),
            sent_at: self.sent_at.map(Micros),
        }
    }

    fn from_record(record: DeliveryRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(DeliveryState {
            status: record.status.parse()?,
            retry_count: record.retry_count,
            error: record.error,
            due_at: record.due_at.0,
            sent_at: time_of(record.sent_at),
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ProductOutboxRecord {
    id: String,
    item_no: u64,
    seller_id: String,
    version: u64,
    previous: Option<String>,
    has_waited: bool,
    delivery: DeliveryRecord,
    created_at: Micros,
    #[serde(default)]
    outbox: Option<String>,
    #[serde(default)]
    content: EntryContentRecord,
    #[serde(default)]
    attempts: Vec<DeliveryAttemptRecord>,
}

impl HasRecord for ProductOutbox {
    type Record = ProductOutboxRecord;

    fn to_record(&self) -> ProductOutboxRecord {
        ProductOutboxRecord {
            id: self.id.to_string(),
            item_no: self.item_no.get(),
            seller_id: self.seller_id.to_string(),
            version: self.version,
            previous: text_of(self.previous.as_ref()),
            has_waited: self.has_waited,
            delivery: self.delivery.to_record(),
            created_at: Micros(self.created_at),
            outbox: outbox_text(self.outbox),
            content: self.content.to_record(),
            attempts: self.attempts.to_record(),
        }
    }

    fn from_record(record: ProductOutboxRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(ProductOutboxState {
            id: record.id.parse()?,
            item_no: ItemNo::new(record.item_no)?,
            seller_id: record.seller_id.parse()?,
            version: record.version,
            previous: parse_optional(record.previous)?,
            has_waited: record.has_waited,
            delivery: Delivery::from_record(record.delivery)?,
            created_at: record.created_at.0,
            outbox: parse_outbox(record.outbox)?,
            content: EntryContent::from_record(record.content)?,
            attempts: Vec::from_record(record.attempts)?,
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SchedulerOutboxRecord {
    id: String,
    seller_id: String,
    kind: String,
    payload: RulePayloadRecord,
    delivery: DeliveryRecord,
    created_at: Micros,
}

impl HasRecord for SchedulerOutbox {
    type Record = SchedulerOutboxRecord;

    fn to_record(&self) -> SchedulerOutboxRecord {
        SchedulerOutboxRecord {
            id: self.id.to_string(),
            seller_id: self.seller_id.to_string(),
            kind: self.kind.to_string(),
            payload: self.payload.to_record(),
            delivery: self.delivery.to_record(),
            created_at: Micros(self.created_at),
        }
    }

    fn from_record(record: SchedulerOutboxRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(SchedulerOutboxState {
            id: record.id.parse()?,
            seller_id: record.seller_id.parse()?,
            kind: record.kind.parse()?,
            payload: RulePayload::from_record(record.payload)?,
            delivery: Delivery::from_record(record.delivery)?,
            created_at: record.created_at.0,
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RulePayloadRecord {
    rule_name: String,
    schedule_expression: String,
    target_arn: String,
    input: String,
}

impl HasRecord for RulePayload {
    type Record = RulePayloadRecord;

    fn to_record(&self) -> RulePayloadRecord {
        RulePayloadRecord {
            rule_name: self.rule_name.to_string(),
            schedule_expression: self.schedule_expression.clone(),
            target_arn: self.target_arn.clone(),
            input: self.input.clone(),
        }
    }

    fn from_record(record: RulePayloadRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            rule_name: record.rule_name.parse()?,
            schedule_expression: record.schedule_expression,
            target_arn: record.target_arn,
            input: record.input,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DeliveryAttemptRecord {
    at: Micros,
    status: Option<u16>,
    is_delivered: bool,
    millis: u32,
}

impl HasRecord for DeliveryAttempt {
    type Record = DeliveryAttemptRecord;

    fn to_record(&self) -> DeliveryAttemptRecord {
        DeliveryAttemptRecord {
            at: Micros(self.at),
            status: self.status,
            is_delivered: self.is_delivered,
            millis: self.millis,
        }
    }

    fn from_record(record: DeliveryAttemptRecord) -> Result<Self, InvalidValue> {
        Ok(Self { at: record.at.0, status: record.status, is_delivered: record.is_delivered, millis: record.millis })
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum EntryContentRecord {
    #[default]
    Event,
    Introduction,
    Departure,
}

impl HasRecord for EntryContent {
    type Record = EntryContentRecord;

    fn to_record(&self) -> EntryContentRecord {
        match self {
            Self::Event => EntryContentRecord::Event,
            Self::Introduction => EntryContentRecord::Introduction,
            Self::Departure => EntryContentRecord::Departure,
        }
    }

    fn from_record(record: EntryContentRecord) -> Result<Self, InvalidValue> {
        Ok(match record {
            EntryContentRecord::Event => Self::Event,
            EntryContentRecord::Introduction => Self::Introduction,
            EntryContentRecord::Departure => Self::Departure,
        })
    }
}
