//! The routes of products.

use axum::{Json, extract::State, http::StatusCode};
use crawler_contract::{Check, CheckRequest, ErrorDetails, List, Paging, ProductQuery, Run, StoredProduct};
use crawler_domain::{BrandName, InvalidValue, ItemNo, ProductFilter, Rule, SearchText, SellerId, Subject};
use crawler_engine::{CheckTerms, Descriptions};
use utoipa_axum::routes;

use crate::state::AppState;
use crate::{
    ApiError,
    input::{Body, Id, NoFields, Params, parsed},
    paging::{page_request, within_size},
    state::{App, Reply, ReplyWithStatus, Routes},
};

pub(crate) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_products))
        .routes(routes!(search_products))
        .routes(routes!(get_product))
        .routes(routes!(refresh_product))
        .routes(routes!(check_product))
}

/// List a seller's products
#[utoipa::path(get, path = "/v1/sellers/{id}/products", tag = "products", params(("id" = String, Path), Paging),
    responses((status = 200, description = "Complete products that are not removed, in item order", body = List<StoredProduct>)))]
async fn list_products(
    State(app): App,
    Id(id): Id<SellerId>,
    Params(paging): Params<Paging>,
) -> Reply<List<StoredProduct>> {
    app.queries.sellers.require(&id).await?;
    let request = page_request(paging.limit, paging.cursor)?;
    let (products, id) = (&app.queries.products, &id);
    let read = move |request| async move { products.of_seller(id, &request).await };
    Ok(Json(within_size(request, read).await?))
}

/// A field that a form leaves empty is not given.
pub(crate) fn filter_of(query: &ProductQuery) -> Result<ProductFilter, InvalidValue> {
    let given = |text: &&str| !text.trim().is_empty();
    let prices = query.min_price.unwrap_or(0)..=query.max_price.unwrap_or(u64::MAX);
    for (field, price) in [("minPrice", query.min_price), ("maxPrice", query.max_price)] {
        if price > Some(ItemNo::MAX) {
            return Err(InvalidValue::new(field, Rule::AtMost { max: ItemNo::MAX }));
        }
    }
    if prices.is_empty() {
        return Err(InvalidValue::new("minPrice", Rule::NotAbove { other: "maxPrice".to_owned() }));
    }
    Ok(ProductFilter {
        text: SearchText::parse(query.q.as_deref().unwrap_or_default())?,
        seller_id: parsed(query.seller_id.as_deref().filter(given))?,
        brand: query.brand.as_deref().filter(given).map(BrandName::new),
        sold_out: query.sold_out,
        prices,
        removed: query.removed == Some(true),
    })
}

/// Search the products of every seller
#[utoipa::path(get, path = "/v1/products", tag = "products", params(ProductQuery),
    responses((status = 200, description = "In item order", body = List<StoredProduct>)))]
async fn search_products(State(app): App, Params(query): Params<ProductQuery>) -> Reply<List<StoredProduct>> {
    let filter = filter_of(&query)?;
    let request = page_request(query.limit, query.cursor)?;
    let products = &app.queries.products;
    let found = &products.search(&filter, &request).await?;

    let read = move |request| async move { products.of_found(found, &request, Descriptions::Whole).await };
    Ok(Json(within_size(request, read).await?))
}

/// Show a product
#[utoipa::path(get, path = "/v1/products/{itemNo}", tag = "products", params(("itemNo" = u64, Path)),
    responses((status = 200, description = "The product, even if it has been removed", body = StoredProduct)))]
async fn get_product(State(app): App, Id(item): Id<ItemNo>) -> Reply<StoredProduct> {
    show_product(&app, item).await
}

pub(crate) async fn show_product(app: &AppState, item: ItemNo) -> Reply<StoredProduct> {
    let unread = || {
        ApiError::new(StatusCode::NOT_FOUND, format!("product {item} has not been read in full yet"))
            .with(ErrorDetails::NotFound { subject: Subject::FullyReadProduct, id: item.to_string() })
    };
    app.queries.products.get(item).await?.map(Json).ok_or_else(unread)
}

/// Read a product's detail and options next
#[utoipa::path(post, path = "/v1/products/{itemNo}/refresh", tag = "products", params(("itemNo" = u64, Path)),
    responses((status = 202, description = "The run that reads it", body = Run)))]
async fn refresh_product(State(app): App, Id(item): Id<ItemNo>, _: NoFields) -> ReplyWithStatus<Run> {
    let run = app.admin.runs.refresh_product(item).await?;
    Ok((StatusCode::ACCEPTED, Json(app.queries.runs.get(run).await?)))
}

/// Read a product's price and stock now, and answer with them
#[utoipa::path(post, path = "/v1/products/{itemNo}/check", tag = "products", params(("itemNo" = u64, Path)),
    request_body = Option<CheckRequest>, responses((status = 200, description = "The answer", body = Check)))]
async fn check_product(State(app): App, Id(item): Id<ItemNo>, Body(request): Body<CheckRequest>) -> Reply<Check> {
    let terms = CheckTerms::new(request.max_age_seconds, request.timeout_seconds)?;
    // It goes on if the caller hangs up, since others may be waiting for the same read.
    let check = tokio::spawn(async move { app.checker.check(item, terms).await });
    Ok(Json(check.await??))
}
