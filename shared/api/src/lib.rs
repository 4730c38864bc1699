//! The admin API and the console: one router for `serve` and for Lambda.

#![allow(unused_qualifications, reason = "utoipa's derives spell out paths")]

mod agents;
mod auth;
mod console;
mod demand;
mod destinations;
mod error;
mod events;
mod export;
mod feed;
mod holds;
mod input;
mod jobs;
mod keys;
mod offers;
mod openapi;
mod paging;
mod products;
mod reservations;
mod runs;
mod schedules;
mod seller_import;
mod sellers;
mod sheets;
mod state;
mod status;

use std::sync::Arc;

use axum::{Json, Router, http::StatusCode, middleware, routing::get};
use secrecy::SecretString;

use self::state::Routes;
pub use self::{error::ApiError, sheets::MAX_UPLOAD_BYTES, state::AppState};

/// Every route. Those in `extra` that are under `/v1`, and `/metrics`, are behind a key too.
pub fn router(state: Arc<AppState>, key: SecretString, extra: Router) -> Router {
    let (routes, document) = routes().split_for_parts();
    let document = Arc::new(openapi::complete(document));
    routes
        .with_state(state.clone())
        .route("/openapi.json", get(move || async move { Json((*document).clone()) }))
        .merge(console::routes())
        .merge(extra)
        .fallback(async || ApiError::new(StatusCode::NOT_FOUND, "there is no such route; /openapi.json lists them"))
        .method_not_allowed_fallback(async || {
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "this route has no such method; see the Allow header")
        })
        .layer(middleware::from_fn_with_state(Arc::new(auth::Gate { state, admin_key: key }), auth::guard))
}

fn routes() -> Routes {
    let subjects = [
        sellers::routes,
        schedules::routes,
        runs::routes,
        products::routes,
        holds::routes,
        demand::routes,
        offers::routes,
        reservations::routes,
        sheets::routes,
        seller_import::routes,
        export::routes,
        events::routes,
        feed::routes,
        destinations::routes,
        agents::routes,
        keys::routes,
        status::routes,
    ];
    subjects.into_iter().fold(Routes::new(), |all, routes| all.merge(routes()))
}
