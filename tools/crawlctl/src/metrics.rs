//! `GET /metrics` of `serve`, in Prometheus's text format.

use std::sync::Arc;

use axum::{
    Router,
    http::{StatusCode, header},
    routing::get,
};
use crawler_api::{ApiError, AppState};
use crawler_contract::{Destination, Problem, Seller, Status};
use prometheus::{IntGaugeVec, Opts, Registry, TEXT_FORMAT, TextEncoder};

pub(crate) fn route(state: Arc<AppState>) -> Router {
    let scrape = move || async move {
        let queries = &state.queries;
        let text =
            render(&queries.status.get().await?, &queries.destinations.all().await?, &queries.sellers.all().await?);
        let text = text.map_err(|error| ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, error))?;
        Ok::<_, ApiError>(([(header::CONTENT_TYPE, TEXT_FORMAT)], text))
    };
    Router::new().route("/metrics", get(scrape))
}

fn render(status: &Status, destinations: &[Destination], sellers: &[Seller]) -> prometheus::Result<String> {
    let registry = Registry::new();
    let gauge = |name: &str, help: &str, labels: &[&str]| {
        let gauge = IntGaugeVec::new(Opts::new(format!("crawler_{name}"), help), labels)?;
        registry.register(Box::new(gauge.clone())).map(|()| gauge)
    };

    for (name, help, value) in [
        ("open_problems", "Problems of every kind.", status.problems.len() as i64),
        ("backlog_tasks", "Tasks that have not ended.", status.backlog.tasks),
        ("open_runs", "Runs that have not ended.", status.backlog.open_runs as i64),
        ("requests_last_hour", "Requests to the marketplace in the last hour.", status.budget.used_last_hour as i64),
        ("hourly_budget", "Requests that the agents in service can send in an hour.", status.budget.per_hour as i64),
        ("lines_to_purchase", "Paid order lines that staff have yet to buy.", status.selling.to_purchase as i64),
        ("crawl_paused", "1 while an admin has paused crawling.", status.crawl_paused.into()),
        ("pool_paused", "1 while the marketplace's answers have paused the pool.", status.pool_pause.is_some().into()),
    ] {
        gauge(name, help, &[])?.with_label_values::<&str>(&[]).set(value);
    }

    let problems = gauge("problems", "Problems that need a person.", &["kind", "severity"])?;
    for Problem { kind, severity, .. } in &status.problems {
        problems.with_label_values(&[&kind.to_string(), &severity.to_string()]).inc();
    }

    let waiting = gauge("destination_waiting_events", "Events to be sent, counted up to 1,000.", &["destination"])?;
    let failed =
        gauge("destination_failed_events", "Events that have failed for good, counted up to 1,000.", &["destination"])?;
    let down = gauge("destination_down", "1 while nothing can be delivered.", &["destination"])?;
    for Destination { name, lag, health, .. } in destinations {
        waiting.with_label_values(&[name]).set(lag.waiting as i64);
        failed.with_label_values(&[name]).set(lag.failed as i64);
        down.with_label_values(&[name]).set(health.down_since.is_some().into());
    }

    let products = gauge("seller_products", "Products that have been announced and not removed.", &["seller"])?;
    let requests = gauge("seller_requests_today", "Requests of the runs that started this UTC day.", &["seller"])?;
    let checked =
        gauge("seller_prices_checked_timestamp_seconds", "When the last complete listing began.", &["seller"])?;
    for seller in sellers {
        let labels = [&seller.seller_id];
        products.with_label_values(&labels).set(seller.total_product_count.into());
        requests.with_label_values(&labels).set(seller.requests.today);
        if let Some(time) = seller.freshness.prices_checked_at {
            checked.with_label_values(&labels).set(time.timestamp());
        }
    }
    TextEncoder::new().encode_to_string(&registry.gather())
}
