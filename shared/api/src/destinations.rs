//! The routes of destinations. `default` has them too, but its address and secret come from the settings.

use axum::{Extension, Json, extract::State, http::StatusCode};
use crawler_contract::{
    Delivery, DeliveryQuery, Destination, DestinationFilter, DestinationPatch, EventFilter, FilterPreview,
    FilterPreviewRequest, Identity, Job, List, NewDestination, Paging, SampleOutcome, SecretRotation,
};
use crawler_domain::{DeliveryStatus, DestinationKind, DestinationName, Filter, InvalidValue, Role, Rule};
use crawler_engine::{self as engine, Address, DestinationChanges, Start};
use url::Url;
use utoipa_axum::routes;

use crate::{
    events::{replay, send_sample},
    input::{Body, Id, NoFields, Params, all_parsed, parsed},
    paging::{list, page_request},
    state::{App, Reply, ReplyWithStatus, Routes},
};

const DEFAULT_OVERLAP_HOURS: i64 = 24;

pub(crate) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_destinations, add_destination))
        .routes(routes!(get_destination, update_destination, remove_destination))
        .routes(routes!(test_destination))
        .routes(routes!(replay_to_destination))
        .routes(routes!(rotate_secret))
        .routes(routes!(list_deliveries))
        .routes(routes!(preview_filter))
}

fn checked(DestinationFilter { sellers, on, min_drop_percent }: DestinationFilter) -> Result<Filter, InvalidValue> {
    Filter::new(sellers.map(all_parsed).transpose()?, on.map(all_parsed).transpose()?, min_drop_percent)
}

fn address(url: Option<String>, bus: Option<String>) -> Result<Option<Address>, InvalidValue> {
    if url.is_some() && bus.is_some() {
        return Err(InvalidValue::new("bus", Rule::NotWith { other: "url".to_owned() }));
    }
    Ok(url.map(Address::Url).or(bus.map(Address::Bus)))
}

/// A URL's user, path or query may be what lets anyone post to it, so only an admin sees more than its host.
fn shown_to(caller: &Identity, destination: Destination) -> Destination {
    if caller.role == Role::Admin {
        return destination;
    }
    let origin = destination.url.as_deref().and_then(|url| Url::parse(url).ok()).map(|url| url.origin());
    Destination { url: origin.map(|origin| format!("{}/***", origin.ascii_serialization())), ..destination }
}

/// List destinations
#[utoipa::path(get, path = "/v1/destinations", tag = "destinations", params(Paging),
    responses((status = 200, description = "By name, default first", body = List<Destination>)))]
async fn list_destinations(
    State(app): App,
    Extension(caller): Extension<Identity>,
    Params(paging): Params<Paging>,
) -> Reply<List<Destination>> {
    let page = app.queries.destinations.page(&page_request(paging.limit, paging.cursor)?).await?;
    Ok(Json(list(page.map(|destination| shown_to(&caller, destination)))))
}

/// Add a destination
#[utoipa::path(post, path = "/v1/destinations", tag = "destinations", request_body = NewDestination,
    responses((status = 201, description = "The destination, with a webhook's secret this once", body = Destination)))]
async fn add_destination(State(app): App, Body(new): Body<NewDestination>) -> ReplyWithStatus<Destination> {
    let name: DestinationName = new.name.parse()?;
    let kind = parsed(new.kind.as_deref())?.unwrap_or(DestinationKind::Webhook);
    let missing = || InvalidValue::new(if kind == DestinationKind::Bus { "bus" } else { "url" }, Rule::Required);
    let new = engine::NewDestination {
        name: name.clone(),
        kind,
        address: address(new.url, new.bus)?.ok_or_else(missing)?,
        filter: checked(new.filter.unwrap_or_default())?,
        language: parsed(new.language.as_deref())?,
        start: match new.start.as_deref() {
            None | Some("now") => Start::Now,
            Some("catalogue") => Start::Catalogue,
            Some(_) => return Err(InvalidValue::new("start", Rule::one_of(["now", "catalogue"])).into()),
        },
    };
    let secret = app.admin.destinations.add(new).await?;
    Ok((StatusCode::CREATED, Json(Destination { secret, ..app.queries.destinations.get(&name).await? })))
}

/// Count the products that a destination with this filter would get, if it started with the catalogue
#[utoipa::path(post, path = "/v1/filters/preview", tag = "destinations", request_body = FilterPreviewRequest,
    responses((status = 200, description = "Its sellers narrow the catalogue; its topics do not", body = FilterPreview)))]
async fn preview_filter(State(app): App, Body(request): Body<FilterPreviewRequest>) -> Reply<FilterPreview> {
    let filter = checked(request.filter.unwrap_or_default())?;
    Ok(Json(FilterPreview { count: app.queries.destinations.count_catalogue(&filter).await? }))
}

/// Show a destination, with its health and lag
#[utoipa::path(get, path = "/v1/destinations/{name}", tag = "destinations", params(("name" = String, Path)),
    responses((status = 200, description = "The destination", body = Destination)))]
async fn get_destination(
    State(app): App,
    Extension(caller): Extension<Identity>,
    Id(name): Id<DestinationName>,
) -> Reply<Destination> {
    Ok(Json(shown_to(&caller, app.queries.destinations.get(&name).await?)))
}

/// Change, pause or resume a destination
#[utoipa::path(patch, path = "/v1/destinations/{name}", tag = "destinations", params(("name" = String, Path)),
    request_body = Option<DestinationPatch>, responses((status = 200, description = "The destination", body = Destination)))]
async fn update_destination(
    State(app): App,
    Id(name): Id<DestinationName>,
    Body(patch): Body<DestinationPatch>,
) -> Reply<Destination> {
    app.queries.destinations.require(&name).await?;
    let changes = DestinationChanges {
        address: address(patch.url, patch.bus)?,
        filter: patch.filter.map(checked).transpose()?,
        paused: patch.paused,
        language: parsed(patch.language.as_deref())?,
    };
    app.admin.destinations.update(&name, &changes).await?;
    Ok(Json(app.queries.destinations.get(&name).await?))
}

/// Remove a destination. What was waiting for it is not sent
#[utoipa::path(delete, path = "/v1/destinations/{name}", tag = "destinations", params(("name" = String, Path)),
    responses((status = 200, description = "The destination as it was", body = Destination)))]
async fn remove_destination(State(app): App, Id(name): Id<DestinationName>, _: NoFields) -> Reply<Destination> {
    let destination = app.queries.destinations.get(&name).await?;
    app.admin.destinations.remove(&name).await?;
    Ok(Json(destination))
}

/// Send one sample to a destination
#[utoipa::path(post, path = "/v1/destinations/{name}/test", tag = "destinations", params(("name" = String, Path)),
    responses((status = 200, description = "The destination's answer", body = SampleOutcome)))]
async fn test_destination(State(app): App, Id(name): Id<DestinationName>, _: NoFields) -> Reply<SampleOutcome> {
    app.queries.destinations.require(&name).await?;
    send_sample(&app, &name).await
}

/// Send a destination's events again, chosen by status, seller or time
#[utoipa::path(post, path = "/v1/destinations/{name}/replay", tag = "destinations", params(("name" = String, Path)),
    request_body = EventFilter, responses((status = 202, description = "How far it has come", body = Job)))]
async fn replay_to_destination(
    State(app): App,
    Id(name): Id<DestinationName>,
    Body(filter): Body<EventFilter>,
) -> ReplyWithStatus<Job> {
    replay(&app, app.queries.destinations.require(&name).await?, filter).await
}

/// Give a webhook a new secret. Both sign for a while
#[utoipa::path(post, path = "/v1/destinations/{name}/rotate-secret", tag = "destinations",
    params(("name" = String, Path)), request_body = Option<SecretRotation>,
    responses((status = 200, description = "The destination, with its new secret this once", body = Destination)))]
async fn rotate_secret(
    State(app): App,
    Id(name): Id<DestinationName>,
    Body(rotation): Body<SecretRotation>,
) -> Reply<Destination> {
    app.queries.destinations.require(&name).await?;
    let overlap_hours = rotation.overlap_hours.unwrap_or(DEFAULT_OVERLAP_HOURS);
    let secret = Some(app.admin.destinations.rotate_secret(&name, overlap_hours).await?);
    Ok(Json(Destination { secret, ..app.queries.destinations.get(&name).await? }))
}

/// List a destination's deliveries, with their attempts
#[utoipa::path(get, path = "/v1/destinations/{name}/deliveries", tag = "destinations",
    params(("name" = String, Path), DeliveryQuery),
    responses((status = 200, description = "Newest first. For an added destination with no status: those not ended, \
        then the failed, then the completed", body = List<Delivery>)))]
async fn list_deliveries(
    State(app): App,
    Id(name): Id<DestinationName>,
    Params(query): Params<DeliveryQuery>,
) -> Reply<List<Delivery>> {
    let request = page_request(query.limit, query.cursor)?;
    let (outbox, status) = (app.queries.destinations.require(&name).await?, parsed(query.status.as_deref())?);
    if status == Some(DeliveryStatus::Waiting) && request.cursor.is_none() {
        app.admin.events.catch_up(outbox).await?;
    }
    Ok(Json(list(app.queries.destinations.deliveries(outbox, status, &request).await?)))
}
