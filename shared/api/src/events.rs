//! The routes of events. Each is shown with its delivery to `default`, and replays here go to that one alone.

use axum::{Json, extract::State, http::StatusCode};
use crawler_contract::{EventFilter, EventQuery, Job, List, Paging, Resync, SampleOutcome, StoredEvent};
use crawler_domain::{DeliveryStatus, DestinationName, EventId, InvalidValue, ItemNo, OutboxId, Rule, SellerId};
use crawler_store::{EventKinds, ReplayFilter};
use utoipa_axum::routes;

use crate::{
    input::{Body, Id, NoFields, Params, all_parsed, parsed},
    jobs::accepted,
    paging::{page_request, within_size},
    state::{App, AppState, Reply, ReplyWithStatus, Routes},
};

pub(crate) fn routes() -> Routes {
    (Routes::new().routes(routes!(list_events)).routes(routes!(get_event)).routes(routes!(list_history)))
        .routes(routes!(replay_event))
        .routes(routes!(replay_events))
        .routes(routes!(resync_seller))
        .routes(routes!(test_webhook))
}

fn checked(filter: EventFilter) -> Result<ReplayFilter, InvalidValue> {
    let EventFilter { status, seller_id, from, to } = filter;
    if from.zip(to).is_some_and(|(from, to)| from > to) {
        return Err(InvalidValue::new("from", Rule::NotLater { other: "to".to_owned() }));
    }
    Ok(ReplayFilter {
        outbox: OutboxId::Default,
        status: parsed(status.as_deref())?,
        seller_id: parsed(seller_id.as_deref())?,
        from,
        to,
    })
}

/// List events
#[utoipa::path(get, path = "/v1/events", tag = "events", params(EventQuery),
    responses((status = 200, description = "Newest first", body = List<StoredEvent>)))]
async fn list_events(State(app): App, Params(query): Params<EventQuery>) -> Reply<List<StoredEvent>> {
    let EventQuery { status, seller_id, from, to, kind, on, limit, cursor } = query;
    let topics = on.map(|topics| all_parsed(topics.split(','))).transpose()?;
    let kinds = &EventKinds { kind: parsed(kind.as_deref())?, topics };
    let filter = &checked(EventFilter { status, seller_id, from, to })?;
    // That list comes from the outbox alone.
    if filter.status == Some(DeliveryStatus::Waiting) && cursor.is_none() {
        app.admin.events.catch_up(filter.outbox).await?;
    }
    let events = &app.queries.events;
    let read = move |request| async move { events.matching(filter, kinds, &request).await };
    Ok(Json(within_size(page_request(limit, cursor)?, read).await?))
}

/// Show an event
#[utoipa::path(get, path = "/v1/events/{id}", tag = "events", params(("id" = String, Path)),
    responses((status = 200, description = "The event", body = StoredEvent)))]
async fn get_event(State(app): App, Id(id): Id<EventId>) -> Reply<StoredEvent> {
    Ok(Json(app.queries.events.get(id).await?))
}

/// List a product's events
#[utoipa::path(get, path = "/v1/products/{itemNo}/events", tag = "events", params(("itemNo" = u64, Path), Paging),
    responses((status = 200, description = "Newest first", body = List<StoredEvent>)))]
async fn list_history(
    State(app): App,
    Id(item): Id<ItemNo>,
    Params(paging): Params<Paging>,
) -> Reply<List<StoredEvent>> {
    app.queries.products.require(item).await?;
    let events = &app.queries.events;
    let read = move |request| async move { events.of_product(item, &request).await };
    Ok(Json(within_size(page_request(paging.limit, paging.cursor)?, read).await?))
}

/// Send an event again, with the same id and version
#[utoipa::path(post, path = "/v1/events/{id}/replay", tag = "events", params(("id" = String, Path)),
    responses((status = 202, description = "The event, WAITING again", body = StoredEvent)))]
async fn replay_event(State(app): App, Id(id): Id<EventId>, _: NoFields) -> ReplyWithStatus<StoredEvent> {
    let entry = app.admin.events.replay_one(id).await?;
    Ok((StatusCode::ACCEPTED, Json(app.queries.events.of_entry(&entry).await?)))
}

/// Send events again, chosen by status, seller or time
#[utoipa::path(post, path = "/v1/events/replay", tag = "events", request_body = EventFilter,
    responses((status = 202, description = "How far it has come", body = Job)))]
async fn replay_events(State(app): App, Body(filter): Body<EventFilter>) -> ReplyWithStatus<Job> {
    replay(&app, OutboxId::Default, filter).await
}

pub(crate) async fn replay(app: &AppState, outbox: OutboxId, filter: EventFilter) -> ReplyWithStatus<Job> {
    let filter = checked(filter)?;
    if filter == ReplayFilter::default() {
        return Err(InvalidValue::new("status", Rule::NarrowsReplay).into());
    }
    Ok(accepted(&app.admin.events.replay_matching(ReplayFilter { outbox, ..filter }).await?))
}

/// Announce every product of a seller again, with new ids and versions
#[utoipa::path(post, path = "/v1/sellers/{id}/resync", tag = "events", params(("id" = String, Path)),
    request_body = Option<Resync>, responses((status = 202, description = "How far it has come", body = Job)))]
async fn resync_seller(State(app): App, Id(id): Id<SellerId>, Body(resync): Body<Resync>) -> ReplyWithStatus<Job> {
    Ok(accepted(&app.admin.events.resync(&id, resync.min_version.unwrap_or(0)).await?))
}

/// Send one signed sample, of type WEBHOOK_TEST, to the destination
#[utoipa::path(post, path = "/v1/webhook/test", tag = "events",
    responses((status = 200, description = "The destination's answer", body = SampleOutcome)))]
async fn test_webhook(State(app): App, _: NoFields) -> Reply<SampleOutcome> {
    send_sample(&app, &DestinationName::of_default()).await
}

pub(crate) async fn send_sample(app: &AppState, name: &DestinationName) -> Reply<SampleOutcome> {
    let outcome = app.admin.destinations.test(name).await?;
    Ok(Json(SampleOutcome { delivered: outcome.is_ok(), answer: outcome.unwrap_or_else(|error| error.to_string()) }))
}
