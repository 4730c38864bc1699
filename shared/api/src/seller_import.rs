//! The route that registers or updates several sellers. One that is as its row has it is left alone, so an import that
//! was cut short can be sent again.

use axum::{Json, extract::State};
use crawler_contract::{ImportResult, ImportedSeller, List, Seller, SellerImport, SellerPatch, SellerRow};
use crawler_domain::{self as domain, InvalidValue, Rule, ScheduleStatus, SellerId, Time};
use crawler_engine::{EngineError, SellerChanges};
use utoipa_axum::routes;

use crate::{
    AppState,
    input::Body,
    sellers::changes,
    state::{App, Reply, Routes},
};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(import_sellers))
}

/// Register or update up to 25 sellers
#[utoipa::path(post, path = "/v1/sheets/sellers/import", tag = "sellers", request_body = SellerImport,
    responses((status = 200, description = "Each as the import leaves it", body = List<ImportedSeller>)))]
async fn import_sellers(State(app): App, Body(import): Body<SellerImport>) -> Reply<List<ImportedSeller>> {
    if import.items.len() > SellerImport::MAX_ITEMS {
        return Err(InvalidValue::new("items", Rule::AtMostItems { max: SellerImport::MAX_ITEMS }).into());
    }
    let rows: Vec<_> = import.items.iter().map(CheckedRow::of).collect::<Result<_, _>>()?;
    let mut items = Vec::new();
    for row in rows {
        items.push(match app.queries.sellers.get(&row.id).await {
            Err(EngineError::NotFound { .. }) => row.add(&app, &import).await?,
            registered => row.revisit(&app, &import, &registered?).await?,
        });
    }
    Ok(Json(List { items, next_cursor: None }))
}

struct CheckedRow<'a> {
    id: SellerId,
    given: &'a SellerRow,
    changes: SellerChanges,
}

impl<'a> CheckedRow<'a> {
    fn of(given: &'a SellerRow) -> Result<Self, InvalidValue> {
        let SellerRow { name, interval_days, listing, mode, daily_requests, sweep_minutes, .. } = given.clone();
        let daily_requests = daily_requests.map(Some);
        let patch =
            SellerPatch { name, interval_days, listing, mode, daily_requests, sweep_minutes, ..SellerPatch::default() };
        Ok(Self { id: given.seller_id.parse()?, changes: changes(&patch)?, given })
    }

    async fn add(&self, app: &AppState, import: &SellerImport) -> Result<ImportedSeller, EngineError> {
        let plain = domain::Seller::register(self.id.clone(), self.id.as_str().parse()?, Time::UNIX_EPOCH);
        let seller = self.applied_to(ImportedSeller {
            seller_id: plain.id.to_string(),
            name: plain.name.to_string(),
            interval_days: plain.interval.days().into(),
            listing: plain.listing.to_string(),
            mode: plain.mode.to_string(),
            daily_requests: plain.daily_requests,
            sweep_minutes: plain.sweep.minutes().into(),
            schedule: false,
            result: ImportResult::Added,
        });
        if !import.dry_run {
            app.admin.sellers.register(&self.id, plain.name.clone(), &self.changes, seller.schedule).await?;
        }
        Ok(seller)
    }

    async fn revisit(
        &self,
        app: &AppState,
        import: &SellerImport,
        registered: &Seller,
    ) -> Result<ImportedSeller, EngineError> {
        let stored = as_imported(registered);
        if !import.update {
            return Ok(ImportedSeller { result: ImportResult::RegisteredAlready, ..stored });
        }
        let seller = self.applied_to(stored.clone());
        if seller == stored {
            return Ok(stored);
        }
        if !import.dry_run {
            let sellers = &app.admin.sellers;
            sellers.update(&self.id, &self.changes).await?;
            let status = if seller.schedule { ScheduleStatus::Active } else { ScheduleStatus::Inactive };
            match registered.schedule {
                _ if seller.schedule == stored.schedule => {}
                Some(_) => drop(sellers.set_schedule_status(&self.id, status).await?),
                None => drop(sellers.create_schedule(&self.id).await?),
            }
        }
        Ok(ImportedSeller { result: ImportResult::Updated, ..seller })
    }

    fn applied_to(&self, seller: ImportedSeller) -> ImportedSeller {
        let given = self.given.clone();
        ImportedSeller {
            name: self.changes.name.as_ref().map_or(seller.name, ToString::to_string),
            interval_days: given.interval_days.unwrap_or(seller.interval_days),
            listing: given.listing.unwrap_or(seller.listing),
            mode: given.mode.unwrap_or(seller.mode),
            daily_requests: given.daily_requests.or(seller.daily_requests),
            sweep_minutes: given.sweep_minutes.unwrap_or(seller.sweep_minutes),
            schedule: given.schedule.unwrap_or(seller.schedule),
            ..seller
        }
    }
}

fn as_imported(seller: &Seller) -> ImportedSeller {
    ImportedSeller {
        seller_id: seller.seller_id.clone(),
        name: seller.name.clone(),
        interval_days: seller.interval_days.into(),
        listing: seller.listing.to_string(),
        mode: seller.mode.to_string(),
        daily_requests: seller.daily_requests,
        sweep_minutes: seller.sweep_minutes.into(),
        schedule: seller.schedule.as_ref().is_some_and(|schedule| schedule.status == ScheduleStatus::Active),
        result: ImportResult::Unchanged,
    }
}
