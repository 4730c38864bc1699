//! Sellers and their schedules.

use crawler_domain::{InvalidValue, PriceGuard, Schedule, ScheduleState, Seller, SellerState, SweepInterval};
use serde::{Deserialize, Serialize};

use super::{
    codec::HasRecord,
    upgrade::{self, Upgrade},
    values::Micros,
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SellerRecord {
    id: String,
    name: String,
    interval: String,
    listing: String,
    mode: String,
    daily_requests: Option<u32>,
    status: String,
    total_product_count: u32,
    created_at: Micros,
    updated_at: Micros,
    price_guard: Option<PriceGuardRecord>,
    #[serde(default)]
    sweep_minutes: Option<u16>,
}

impl HasRecord for Seller {
    type Record = SellerRecord;

    const UPGRADE: Upgrade = upgrade::seller;

    fn to_record(&self) -> SellerRecord {
        SellerRecord {
            id: self.id.to_string(),
            name: self.name.to_string(),
            interval: self.interval.to_string(),
            listing: self.listing.to_string(),
            mode: self.mode.to_string(),
            daily_requests: self.daily_requests,
            status: self.status.to_string(),
            total_product_count: self.total_product_count,
            created_at: Micros(self.created_at),
            updated_at: Micros(self.updated_at),
            price_guard: self.price_guard.to_record(),
            sweep_minutes: Some(self.sweep.minutes()),
        }
    }

    fn from_record(record: SellerRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(SellerState {
            id: record.id.parse()?,
            name: record.name.parse()?,
            interval: record.interval.parse()?,
            listing: record.listing.parse()?,
            mode: record.mode.parse()?,
            daily_requests: record.daily_requests,
            status: record.status.parse()?,
            total_product_count: record.total_product_count,
            created_at: record.created_at.0,
            updated_at: record.updated_at.0,
            price_guard: Option::from_record(record.price_guard)?,
            sweep: record
                .sweep_minutes
                .map_or(Ok(SweepInterval::DEFAULT), |minutes| SweepInterval::of_minutes(minutes.into()))?,
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ScheduleRecord {
    id: String,
    seller_id: String,
    interval: String,
    rule_name: String,
    status: String,
    error: Option<String>,
    events: u32,
    activated_at: Micros,
    created_at: Micros,
    updated_at: Micros,
}

impl HasRecord for Schedule {
    type Record = ScheduleRecord;

    fn to_record(&self) -> ScheduleRecord {
        ScheduleRecord {
            id: self.id.to_string(),
            seller_id: self.seller_id.to_string(),
            interval: self.interval.to_string(),
            rule_name: self.rule_name.to_string(),
            status: self.status.to_string(),
            error: self.error.clone(),
            events: self.events,
            activated_at: Micros(self.activated_at),
            created_at: Micros(self.created_at),
            updated_at: Micros(self.updated_at),
        }
    }

    fn from_record(record: ScheduleRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(ScheduleState {
            id: record.id.parse()?,
            seller_id: record.seller_id.parse()?,
            interval: record.interval.parse()?,
            rule_name: record.rule_name.parse()?,
            status: record.status.parse()?,
            error: record.error,
            events: record.events,
            activated_at: record.activated_at.0,
            created_at: record.created_at.0,
            updated_at: record.updated_at.0,
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PriceGuardRecord {
    drop_percent: u8,
    allowed_per_listing: u32,
}

impl HasRecord for PriceGuard {
    type Record = PriceGuardRecord;

    fn to_record(&self) -> PriceGuardRecord {
        PriceGuardRecord { drop_percent: self.drop_percent(), allowed_per_listing: self.allowed_per_listing() }
    }

    fn from_record(record: PriceGuardRecord) -> Result<Self, InvalidValue> {
        Self::new(record.drop_percent.into(), record.allowed_per_listing.into())
    }
}
