//! The routes by which the shop says which products matter most, so that their stock is read more often.

use std::collections::BTreeMap;

use axum::{Json, extract::State};
use crawler_contract::{List, Paging, Weight, Weights, WeightsSet};
use crawler_domain::{Demand, InvalidValue, ItemNo, Rule, SellerId};
use utoipa_axum::routes;

use crate::{
    input::{Body, Id, Params},
    paging::{list, page_request},
    state::{App, Reply, Routes},
};

/// Room for a thousand weights, however they are indented.
type WeightsBody = Body<Weights, 256>;

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(set_seller_demand, list_demand)).routes(routes!(set_demand))
}

fn checked(Weights { items }: Weights) -> Result<BTreeMap<ItemNo, Demand>, InvalidValue> {
    if items.len() > Weights::MAX_ITEMS {
        return Err(InvalidValue::new("items", Rule::AtMostItems { max: Weights::MAX_ITEMS }));
    }
    let mut weights = BTreeMap::new();
    for Weight { item_no, weight } in items {
        let of_item = |invalid: InvalidValue| InvalidValue::new(format!("weight of item {item_no}"), invalid.rule);
        if weights.insert(ItemNo::new(item_no)?, Demand::new(weight).map_err(of_item)?).is_some() {
            return Err(InvalidValue::new("itemNo", Rule::Unique { value: item_no.to_string() }));
        }
    }
    Ok(weights)
}

/// Set the weights of some of a seller's products
#[utoipa::path(put, path = "/v1/sellers/{id}/demand", tag = "products", params(("id" = String, Path)),
    request_body = Weights, responses((status = 200, description = "What was set", body = WeightsSet)))]
async fn set_seller_demand(State(app): App, Id(id): Id<SellerId>, Body(weights): WeightsBody) -> Reply<WeightsSet> {
    Ok(Json(app.admin.demand.set(Some(&id), &checked(weights)?).await?))
}

/// Set the weights of some products, whoever sells them
#[utoipa::path(put, path = "/v1/demand", tag = "products", request_body = Weights,
    responses((status = 200, description = "What was set", body = WeightsSet)))]
async fn set_demand(State(app): App, Body(weights): WeightsBody) -> Reply<WeightsSet> {
    Ok(Json(app.admin.demand.set(None, &checked(weights)?).await?))
}

/// List a seller's weights
#[utoipa::path(get, path = "/v1/sellers/{id}/demand", tag = "products", params(("id" = String, Path), Paging),
    responses((status = 200, description = "Those that are not 1, in item order", body = List<Weight>)))]
async fn list_demand(State(app): App, Id(id): Id<SellerId>, Params(paging): Params<Paging>) -> Reply<List<Weight>> {
    app.queries.sellers.require(&id).await?;
    let request = page_request(paging.limit, paging.cursor)?;
    Ok(Json(list(app.queries.products.weights(&id, &request).await?)))
}
