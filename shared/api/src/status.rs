//! The routes that show the whole system, and pause or resume it.

use axum::{Json, extract::State};
use crawler_contract::{DailyQuery, Day, Health, List, Status, StatusPatch};
use crawler_domain::{InvalidValue, Rule};
use utoipa_axum::routes;

use crate::{
    input::{Body, Params, parsed},
    paging::{list, page_request},
    state::{App, Reply, Routes},
};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(health)).routes(routes!(get_status, update_status)).routes(routes!(daily_stats))
}

/// Say that the API is up
#[utoipa::path(get, path = "/health", tag = "status", responses((status = 200, description = "It is", body = Health)))]
async fn health() -> Json<Health> {
    Json(Health { status: "ok".to_owned(), version: env!("CARGO_PKG_VERSION").to_owned() })
}

/// Show problems, budget, backlog and deliveries
#[utoipa::path(get, path = "/v1/status", tag = "status", responses((status = 200, description = "The status", body = Status)))]
async fn get_status(State(app): App) -> Reply<Status> {
    Ok(Json(app.queries.status.get().await?))
}

/// Pause or resume crawling and delivery
#[utoipa::path(patch, path = "/v1/status", tag = "status", request_body = Option<StatusPatch>,
    responses((status = 200, description = "The status", body = Status)))]
async fn update_status(State(app): App, Body(patch): Body<StatusPatch>) -> Reply<Status> {
    app.admin.switches.set_paused(patch.crawl_paused, patch.delivery_paused).await?;
    get_status(State(app)).await
}

/// Show progress and success by day and seller
#[utoipa::path(get, path = "/v1/stats/daily", tag = "status", params(DailyQuery),
    responses((status = 200, description = "Newest day first", body = List<Day>)))]
async fn daily_stats(State(app): App, Params(query): Params<DailyQuery>) -> Reply<List<Day>> {
    let days @ 1..=365 = query.days.unwrap_or(30) else {
        return Err(InvalidValue::new("days", Rule::WholeNumber { min: 1, max: 365 }).into());
    };
    let seller = parsed(query.seller_id.as_deref())?;
    let request = page_request(query.limit, query.cursor)?;
    Ok(Json(list(app.queries.runs.daily(days, seller.as_ref(), &request).await?)))
}
