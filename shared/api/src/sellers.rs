//! The routes of sellers.

use axum::{Json, extract::State, http::StatusCode};
use crawler_contract::{Handle, Job, List, NewSeller, Paging, PriceGuard, Retirement, Seller, SellerPatch};
use crawler_domain::{Interval, InvalidValue, SellerId, SweepInterval};
use crawler_engine::{GuardChanges, SellerChanges};
use utoipa_axum::routes;

use crate::{
    input::{Body, Id, NoFields, Params, parsed},
    jobs::accepted,
    paging::{list, page_request},
    state::{App, Reply, ReplyWithStatus, Routes},
};

pub(crate) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(register_seller, list_sellers))
        .routes(routes!(get_seller, update_seller, delete_seller))
        .routes(routes!(retire_seller))
}

pub(crate) fn changes(patch: &SellerPatch) -> Result<SellerChanges, InvalidValue> {
    Ok(SellerChanges {
        name: parsed(patch.name.as_deref())?,
        interval: patch.interval_days.map(Interval::of_days).transpose()?,
        listing: parsed(patch.listing.as_deref())?,
        mode: parsed(patch.mode.as_deref())?,
        daily_requests: patch.daily_requests,
        sweep: patch.sweep_minutes.map(SweepInterval::of_minutes).transpose()?,
        price_guard: patch.price_guard.map(|guard| {
            guard.map(|PriceGuard { drop_percent, allowed_per_listing }| GuardChanges {
                drop_percent,
                allowed_per_listing,
            })
        }),
        status: parsed(patch.status.as_deref())?,
    })
}

/// Register a seller
#[utoipa::path(post, path = "/v1/sellers", tag = "sellers", request_body = NewSeller,
    responses((status = 201, description = "The seller", body = Seller)))]
async fn register_seller(State(app): App, Body(new): Body<NewSeller>) -> ReplyWithStatus<Seller> {
    let NewSeller {
        seller_id,
        name,
        interval_days,
        listing,
        mode,
        daily_requests,
        sweep_minutes,
        price_guard,
        schedule,
    } = new;
    let id: SellerId = match seller_id {
        Handle::Text(text) => text.parse()?,
        Handle::Number(number) => number.to_string().parse()?,
    };
    let choices = SellerPatch {
        interval_days,
        listing,
        mode,
        daily_requests: Some(daily_requests),
        sweep_minutes,
        price_guard,
        ..SellerPatch::default()
    };
    app.admin.sellers.register(&id, name.parse()?, &changes(&choices)?, schedule == Some(true)).await?;
    Ok((StatusCode::CREATED, Json(app.queries.sellers.get(&id).await?)))
}

/// List sellers
#[utoipa::path(get, path = "/v1/sellers", tag = "sellers", params(Paging),
    responses((status = 200, description = "In order of id", body = List<Seller>)))]
async fn list_sellers(State(app): App, Params(paging): Params<Paging>) -> Reply<List<Seller>> {
    let request = page_request(paging.limit, paging.cursor)?;
    Ok(Json(list(app.queries.sellers.page(&request).await?)))
}

/// Show a seller
#[utoipa::path(get, path = "/v1/sellers/{id}", tag = "sellers", params(("id" = String, Path)),
    responses((status = 200, description = "The seller", body = Seller)))]
async fn get_seller(State(app): App, Id(id): Id<SellerId>) -> Reply<Seller> {
    Ok(Json(app.queries.sellers.get(&id).await?))
}

/// Change a seller
#[utoipa::path(patch, path = "/v1/sellers/{id}", tag = "sellers", params(("id" = String, Path)),
    request_body = Option<SellerPatch>,
    responses((status = 200, description = "The seller", body = Seller)))]
async fn update_seller(State(app): App, Id(id): Id<SellerId>, Body(patch): Body<SellerPatch>) -> Reply<Seller> {
    app.admin.sellers.update(&id, &changes(&patch)?).await?;
    Ok(Json(app.queries.sellers.get(&id).await?))
}

/// Stop crawling a seller, and remove all its products
#[utoipa::path(post, path = "/v1/sellers/{id}/retire", tag = "sellers", params(("id" = String, Path)),
    request_body = Option<Retirement>, responses((status = 202, description = "How far it has come", body = Job)))]
async fn retire_seller(State(app): App, Id(id): Id<SellerId>, Body(body): Body<Retirement>) -> ReplyWithStatus<Job> {
    Ok(accepted(&app.admin.departures.retire(&id, body.expected).await?))
}

/// Delete a seller that has no product on sale and no active schedule
#[utoipa::path(delete, path = "/v1/sellers/{id}", tag = "sellers", params(("id" = String, Path)),
    responses((status = 200, description = "The seller as it was", body = Seller)))]
async fn delete_seller(State(app): App, Id(id): Id<SellerId>, _: NoFields) -> Reply<Seller> {
    let seller = app.queries.sellers.get(&id).await?;
    app.admin.departures.delete(&id).await?;
    Ok(Json(seller))
}
