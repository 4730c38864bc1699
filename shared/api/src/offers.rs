//! The routes of offer rules, and of staff's overrides.

use axum::Json;
use axum::extract::State;
use crawler_contract::{Job, OfferPreview, OfferRules, OverridesPatch, PreviewQuery, StoredProduct};
use crawler_domain::ItemNo;
use utoipa_axum::routes;

use crate::input::{Body, Id, NoFields, Params};
use crate::jobs::accepted;
use crate::products::show_product;
use crate::state::{App, Reply, ReplyWithStatus, Routes};

pub(crate) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_offer_rules, set_offer_rules, delete_offer_rules))
        .routes(routes!(preview_offer_rules))
        .routes(routes!(override_offer))
}

/// Show the offer rules
#[utoipa::path(get, path = "/v1/offer-rules", tag = "selling",
    responses((status = 200, description = "As they were set", body = OfferRules), (status = 404, description = "There are none")))]
async fn get_offer_rules(State(app): App) -> Reply<OfferRules> {
    Ok(Json(app.queries.offers.rules().await?))
}

/// Replace the offer rules, and apply them to every product
#[utoipa::path(put, path = "/v1/offer-rules", tag = "selling", request_body = OfferRules,
    responses((status = 202, description = "How many offers have changed so far", body = Job)))]
async fn set_offer_rules(State(app): App, Body(rules): Body<OfferRules>) -> ReplyWithStatus<Job> {
    Ok(accepted(&app.admin.offers.set_rules(rules.try_into()?).await?))
}

/// Delete the offer rules, which ends every offer
#[utoipa::path(delete, path = "/v1/offer-rules", tag = "selling",
    responses((status = 202, description = "How many offers have ended so far", body = Job)))]
async fn delete_offer_rules(State(app): App, _: NoFields) -> ReplyWithStatus<Job> {
    Ok(accepted(&app.admin.offers.delete_rules().await?))
}

/// Count what other rules would do, without changing anything
#[utoipa::path(post, path = "/v1/offer-rules/preview", tag = "selling", params(PreviewQuery), request_body = OfferRules,
    responses((status = 200, description = "The whole, or the part that could be read in ten seconds", body = OfferPreview)))]
async fn preview_offer_rules(
    State(app): App,
    Params(query): Params<PreviewQuery>,
    Body(rules): Body<OfferRules>,
) -> Reply<OfferPreview> {
    let cursor = query.cursor.filter(|cursor| !cursor.is_empty());
    Ok(Json(app.queries.offers.preview(rules.try_into()?, cursor).await?))
}

/// Hide a product, pin its price or rename it
#[utoipa::path(patch, path = "/v1/products/{itemNo}/offer", tag = "selling", params(("itemNo" = u64, Path)),
    request_body = OverridesPatch, responses((status = 200, description = "The product, with its new offer", body = StoredProduct)))]
async fn override_offer(
    State(app): App,
    Id(item): Id<ItemNo>,
    Body(patch): Body<OverridesPatch>,
) -> Reply<StoredProduct> {
    app.admin.offers.set_overrides(item, &patch).await?;
    show_product(&app, item).await
}
