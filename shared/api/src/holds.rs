//! The routes that show held prices and removals, and confirm those that the admin was shown.

use axum::{Json, extract::State};
use crawler_contract::{ConfirmPrices, ConfirmRemovals, HeldList, HeldPrice, HeldRemoval, Job, Paging};
use crawler_domain::{ItemNo, SellerId};
use crawler_engine::Seen;
use utoipa_axum::routes;

use crate::{
    input::{Body, Id, Params},
    jobs::accepted,
    paging::page_request,
    state::{App, Reply, ReplyWithStatus, Routes},
};

pub(crate) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_removals))
        .routes(routes!(confirm_removals))
        .routes(routes!(list_held_prices))
        .routes(routes!(confirm_prices))
}

/// List a seller's held removals
#[utoipa::path(get, path = "/v1/sellers/{id}/removals", tag = "products", params(("id" = String, Path), Paging),
    responses((status = 200, description = "In item order", body = HeldList<HeldRemoval>)))]
async fn list_removals(
    State(app): App,
    Id(id): Id<SellerId>,
    Params(paging): Params<Paging>,
) -> Reply<HeldList<HeldRemoval>> {
    app.queries.sellers.require(&id).await?;
    let request = page_request(paging.limit, paging.cursor)?;
    Ok(Json(app.queries.holds.removals(&id, &request).await?))
}

/// Remove every held product of a seller
#[utoipa::path(post, path = "/v1/sellers/{id}/removals/confirm", tag = "products", params(("id" = String, Path)),
    request_body = Option<ConfirmRemovals>, responses((status = 202, description = "How far it has come", body = Job)))]
async fn confirm_removals(
    State(app): App,
    Id(id): Id<SellerId>,
    Body(body): Body<ConfirmRemovals>,
) -> ReplyWithStatus<Job> {
    Ok(accepted(&app.admin.holds.confirm_removals(&id, Seen { count: body.expected, as_of: body.as_of }).await?))
}

/// List a seller's held prices
#[utoipa::path(get, path = "/v1/sellers/{id}/held-prices", tag = "products", params(("id" = String, Path), Paging),
    responses((status = 200, description = "In item order", body = HeldList<HeldPrice>)))]
async fn list_held_prices(
    State(app): App,
    Id(id): Id<SellerId>,
    Params(paging): Params<Paging>,
) -> Reply<HeldList<HeldPrice>> {
    app.queries.sellers.require(&id).await?;
    let request = page_request(paging.limit, paging.cursor)?;
    Ok(Json(app.queries.holds.prices(&id, &request).await?))
}

/// Apply a seller's held prices, and announce them
#[utoipa::path(post, path = "/v1/sellers/{id}/held-prices/confirm", tag = "products", params(("id" = String, Path)),
    request_body = Option<ConfirmPrices>, responses((status = 202, description = "How far it has come", body = Job)))]
async fn confirm_prices(
    State(app): App,
    Id(id): Id<SellerId>,
    Body(body): Body<ConfirmPrices>,
) -> ReplyWithStatus<Job> {
    let items = body.item_nos.map(|numbers| numbers.into_iter().map(ItemNo::new).collect()).transpose()?;
    Ok(accepted(&app.admin.holds.confirm_prices(&id, Seen { count: body.expected, as_of: body.as_of }, items).await?))
}
