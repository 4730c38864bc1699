//! The routes of reservations, and of the purchase list.

use axum::Json;
use axum::extract::{Path, State};
use crawler_contract::{Basket, BasketLine, List, Paging, Purchase, PurchaseRequest, Reservation, ReservationQuery};
use crawler_domain::{self as domain, InvalidValue, ItemNo, OrderLine, ReservationId};
use utoipa_axum::routes;

use crate::input::{Body, Id, NoFields, Params, parsed};
use crate::paging::{list, page_of_all, page_request};
use crate::state::{App, Reply, Routes};

pub(crate) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_reservations))
        .routes(routes!(reserve, get_reservation))
        .routes(routes!(pay_reservation))
        .routes(routes!(cancel_reservation))
        .routes(routes!(purchase_reservation))
        .routes(routes!(list_purchases))
}

fn basket_of(basket: &Basket) -> Result<domain::Basket, InvalidValue> {
    let line = |(index, line): (usize, &BasketLine)| {
        OrderLine::new(line.item_no, line.option_no, line.quantity, line.unit_price)
            .map_err(|invalid| invalid.within(format_args!("lines[{index}]")))
    };
    domain::Basket::new(basket.lines.iter().enumerate().map(line).collect::<Result<_, _>>()?, basket.hold_minutes)
}

/// Check a basket live, and reserve all of it or nothing
#[utoipa::path(put, path = "/v1/reservations/{id}", tag = "selling",
    params(("id" = String, Path, pattern = "^[A-Za-z0-9._-]{1,64}$")), request_body = Basket,
    responses((status = 200, description = "Take payment only if its status is HELD", body = Reservation)))]
async fn reserve(State(app): App, Path(id): Path<String>, Body(given): Body<Basket>) -> Reply<Reservation> {
    let (id, basket) = (id.parse()?, basket_of(&given)?);
    // It goes on if the caller hangs up, since others may be waiting for the same reads.
    let answer = tokio::spawn(async move { app.checkout.reserve(&id, &basket, given.timeout_seconds).await });
    Ok(Json(answer.await??))
}

/// Show a reservation
#[utoipa::path(get, path = "/v1/reservations/{id}", tag = "selling", params(("id" = String, Path)),
    responses((status = 200, description = "It is kept for 90 days after it has ended", body = Reservation)))]
async fn get_reservation(State(app): App, Id(id): Id<ReservationId>) -> Reply<Reservation> {
    Ok(Json(app.queries.orders.get(&id).await?))
}

/// List reservations
#[utoipa::path(get, path = "/v1/reservations", tag = "selling", params(ReservationQuery),
    responses((status = 200, description = "Those of one status newest first, or all in order of id", body = List<Reservation>)))]
async fn list_reservations(State(app): App, Params(query): Params<ReservationQuery>) -> Reply<List<Reservation>> {
    let request = page_request(query.limit, query.cursor)?;
    Ok(Json(list(app.queries.orders.list(parsed(query.status.as_deref())?, &request).await?)))
}

/// Record that the customer has paid
#[utoipa::path(post, path = "/v1/reservations/{id}/pay", tag = "selling", params(("id" = String, Path)),
    responses((status = 200, description = "The reservation, even if its hold had lapsed", body = Reservation)))]
async fn pay_reservation(State(app): App, Id(id): Id<ReservationId>, _: NoFields) -> Reply<Reservation> {
    Ok(Json(app.checkout.pay(&id).await?))
}

/// Give a reservation's units back
#[utoipa::path(post, path = "/v1/reservations/{id}/cancel", tag = "selling", params(("id" = String, Path)),
    responses((status = 200, description = "The reservation", body = Reservation)))]
async fn cancel_reservation(State(app): App, Id(id): Id<ReservationId>, _: NoFields) -> Reply<Reservation> {
    Ok(Json(app.checkout.cancel(&id).await?))
}

/// Record that staff have bought it from the seller
#[utoipa::path(post, path = "/v1/reservations/{id}/purchase", tag = "selling", params(("id" = String, Path)),
    request_body = Option<PurchaseRequest>,
    responses((status = 200, description = "It is PURCHASED once every line is", body = Reservation)))]
async fn purchase_reservation(
    State(app): App,
    Id(id): Id<ReservationId>,
    Body(request): Body<PurchaseRequest>,
) -> Reply<Reservation> {
    let items: Option<Vec<_>> =
        request.item_nos.map(|items| items.into_iter().map(ItemNo::new).collect()).transpose()?;
    Ok(Json(app.checkout.purchase(&id, items.as_deref()).await?))
}

/// List what staff must buy
#[utoipa::path(get, path = "/v1/purchases", tag = "selling", params(Paging),
    responses((status = 200, description = "By seller, and then in the order in which they were paid", body = List<Purchase>)))]
async fn list_purchases(State(app): App, Params(paging): Params<Paging>) -> Reply<List<Purchase>> {
    let request = page_request(paging.limit, paging.cursor)?;
    let key = |one: &Purchase| {
        format!(
            "{} {:020} {} {:016} {:020}",
            one.seller_id,
            one.paid_at.timestamp_millis(),
            one.reservation_id,
            one.item_no,
            one.option_no.unwrap_or(0)
        )
    };
    Ok(Json(page_of_all(app.queries.orders.purchases().await?, &request, key)))
}
