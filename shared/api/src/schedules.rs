//! The routes of a seller's schedule.

use axum::{Json, extract::State, http::StatusCode};
use crawler_contract::{Schedule, SchedulePatch};
use crawler_domain::SellerId;
use utoipa_axum::routes;

use crate::{
    input::{Body, Id, NoFields},
    state::{App, Reply, ReplyWithStatus, Routes},
};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(create_schedule, get_schedule, update_schedule))
}

/// Create a seller's schedule, which starts a first run
#[utoipa::path(post, path = "/v1/sellers/{id}/schedule", tag = "schedules", params(("id" = String, Path)),
    responses((status = 201, description = "The schedule", body = Schedule)))]
async fn create_schedule(State(app): App, Id(id): Id<SellerId>, _: NoFields) -> ReplyWithStatus<Schedule> {
    Ok((StatusCode::CREATED, Json(Schedule::from(&app.admin.sellers.create_schedule(&id).await?))))
}

/// Show a seller's schedule
#[utoipa::path(get, path = "/v1/sellers/{id}/schedule", tag = "schedules", params(("id" = String, Path)),
    responses((status = 200, description = "The schedule", body = Schedule)))]
async fn get_schedule(State(app): App, Id(id): Id<SellerId>) -> Reply<Schedule> {
    Ok(Json(app.queries.sellers.schedule(&id).await?))
}

/// Activate or deactivate a seller's schedule
#[utoipa::path(patch, path = "/v1/sellers/{id}/schedule", tag = "schedules", params(("id" = String, Path)),
    request_body = SchedulePatch, responses((status = 200, description = "The schedule", body = Schedule)))]
async fn update_schedule(State(app): App, Id(id): Id<SellerId>, Body(patch): Body<SchedulePatch>) -> Reply<Schedule> {
    Ok(Json(Schedule::from(&app.admin.sellers.set_schedule_status(&id, patch.status.parse()?).await?)))
}
