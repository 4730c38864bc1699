//! What every handler is given, and what it gives back.

use std::sync::Arc;

use axum::{Json, http::StatusCode};
use crawler_engine::{Admin, Checker, Checkout, Feed, Queries};
use utoipa_axum::router::OpenApiRouter;

use crate::ApiError;

/// A handler changes things only through `admin`, `checker`, `checkout` or `feed`. `queries` cannot write.
pub struct AppState {
    pub admin: Admin,
    pub checker: Arc<Checker>,
    pub checkout: Checkout,
    pub feed: Feed,
    pub queries: Queries,
}

pub(crate) type App = axum::extract::State<Arc<AppState>>;
pub(crate) type Routes = OpenApiRouter<Arc<AppState>>;
pub(crate) type Reply<T> = Result<Json<T>, ApiError>;
pub(crate) type ReplyWithStatus<T> = Result<(StatusCode, Json<T>), ApiError>;
