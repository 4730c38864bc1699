//! The routes of API keys. A key is shown once, since only its digest is stored.

use axum::{Extension, Json, extract::State, http::StatusCode};
use crawler_contract::{Identity, IssuedKey, Key, List, NewKey, Paging};
use crawler_domain::KeyName;
use utoipa_axum::routes;

use crate::paging::page_of_all;
use crate::{
    input::{Body, Id, NoFields, Params},
    paging::page_request,
    state::{App, Reply, ReplyWithStatus, Routes},
};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(issue_key, list_keys)).routes(routes!(delete_key)).routes(routes!(get_identity))
}

/// Make a key with a role
#[utoipa::path(post, path = "/v1/keys", tag = "keys", request_body = NewKey,
    responses((status = 201, description = "The key, shown this once", body = IssuedKey)))]
async fn issue_key(State(app): App, Body(new): Body<NewKey>) -> ReplyWithStatus<IssuedKey> {
    Ok((StatusCode::CREATED, Json(app.admin.keys.issue(new.name.parse()?, new.role.parse()?).await?)))
}

/// List the keys that have been made
#[utoipa::path(get, path = "/v1/keys", tag = "keys", params(Paging),
    responses((status = 200, description = "In order of name", body = List<Key>)))]
async fn list_keys(State(app): App, Params(paging): Params<Paging>) -> Reply<List<Key>> {
    let request = page_request(paging.limit, paging.cursor)?;
    Ok(Json(page_of_all(app.queries.keys.all().await?, &request, |key| key.name.clone())))
}

/// Delete a key, which stops working at once
#[utoipa::path(delete, path = "/v1/keys/{name}", tag = "keys", params(("name" = String, Path)),
    responses((status = 200, description = "The key as it was", body = Key)))]
async fn delete_key(State(app): App, Id(name): Id<KeyName>, _: NoFields) -> Reply<Key> {
    Ok(Json(app.admin.keys.revoke(&name).await?))
}

/// Show the name and role of the key that asks
#[utoipa::path(get, path = "/v1/me", tag = "keys", responses((status = 200, description = "The caller", body = Identity)))]
async fn get_identity(Extension(identity): Extension<Identity>) -> Json<Identity> {
    Json(identity)
}
