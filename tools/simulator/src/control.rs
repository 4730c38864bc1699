//! Routes under `/_sim`, with which a test in another process stocks the market and reads its log.

use std::collections::BTreeMap;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Path, State},
    routing::{get, patch, post, put},
};
use http::StatusCode;
use serde::Deserialize;

use crate::{Item, Logged, Quirks, Simulator, Trouble};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewItems {
    seller: String,
    count: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Edit {
    /// It moves to this one.
    seller: Option<String>,
    name: Option<String>,
    brand: Option<String>,
    price: Option<u64>,
    selling_price: Option<u64>,
    original_price: Option<u64>,
    stock: Option<BTreeMap<u64, u32>>,
    description: Option<String>,
    listed: Option<bool>,
}

pub(crate) fn routes() -> Router<Simulator> {
    Router::new()
        .route("/_sim/items", get(items).post(add))
        .route("/_sim/items/{item}", patch(edit).delete(remove))
        .route("/_sim/items/{item}/restore", post(restore))
        .route("/_sim/quirks", put(set_quirks))
        .route("/_sim/outage", put(set_outage))
        .route("/_sim/log", get(log))
        .layer(DefaultBodyLimit::disable())
}

async fn items(State(simulator): State<Simulator>) -> Json<Vec<Item>> {
    Json(simulator.market().catalogue.items.values().cloned().collect())
}

async fn add(State(simulator): State<Simulator>, Json(new): Json<NewItems>) -> Json<Vec<u64>> {
    Json(simulator.market().catalogue.add(&new.seller, new.count))
}

async fn edit(State(simulator): State<Simulator>, Path(item): Path<u64>, Json(edit): Json<Edit>) -> StatusCode {
    fn set<T>(field: &mut T, value: Option<T>) {
        if let Some(value) = value {
            *field = value;
        }
    }
    let mut market = simulator.market();
    let Some(item) = market.catalogue.items.get_mut(&item) else { return StatusCode::NOT_FOUND };
    set(&mut item.name, edit.name);
    set(&mut item.seller, edit.seller);
    set(&mut item.brand, edit.brand);
    set(&mut item.price, edit.price);
    set(&mut item.selling_price, edit.selling_price);
    set(&mut item.original_price, edit.original_price);
    set(&mut item.stock, edit.stock);
    set(&mut item.description, edit.description);
    set(&mut item.listed, edit.listed);
    StatusCode::NO_CONTENT
}

async fn remove(State(simulator): State<Simulator>, Path(item): Path<u64>) -> StatusCode {
    simulator.market().catalogue.remove(item).map_or(StatusCode::NOT_FOUND, |()| StatusCode::NO_CONTENT)
}

async fn restore(State(simulator): State<Simulator>, Path(item): Path<u64>) -> StatusCode {
    simulator.market().catalogue.restore(item).map_or(StatusCode::NOT_FOUND, |()| StatusCode::NO_CONTENT)
}

async fn set_quirks(State(simulator): State<Simulator>, Json(quirks): Json<Quirks>) -> StatusCode {
    simulator.market().quirks = quirks;
    StatusCode::NO_CONTENT
}

/// A status for every data route, or `null` to end the outage.
async fn set_outage(State(simulator): State<Simulator>, Json(status): Json<Option<u16>>) -> StatusCode {
    simulator.market().make_trouble(move |route, _| status.filter(|_| route.is_data()).map(Trouble::Status));
    StatusCode::NO_CONTENT
}

async fn log(State(simulator): State<Simulator>) -> Json<Vec<Logged>> {
    Json(simulator.market().log.clone())
}
