//! The routes of runs and their tasks.

use axum::{Json, extract::State, http::StatusCode};
use crawler_contract::{List, NewRun, Paging, Run, Task, TaskQuery};
use crawler_domain::{InvalidValue, Rule, RunId, SellerId, TaskId};
use utoipa_axum::routes;

use crate::{
    input::{Body, Id, NoFields, Params, parsed},
    paging::{list, page_request},
    state::{App, Reply, ReplyWithStatus, Routes},
};

pub(crate) fn routes() -> Routes {
    (Routes::new().routes(routes!(start_run, list_runs)).routes(routes!(get_run)).routes(routes!(cancel_run)))
        .routes(routes!(list_tasks))
        .routes(routes!(retry_task))
}

/// Crawl a seller, in full or its listing alone
#[utoipa::path(post, path = "/v1/sellers/{id}/runs", tag = "runs", params(("id" = String, Path)),
    request_body = Option<NewRun>, responses(
    (status = 202, description = "The new run", body = Run),
    (status = 200, description = "The run that was open already", body = Run)))]
async fn start_run(State(app): App, Id(id): Id<SellerId>, Body(new): Body<NewRun>) -> ReplyWithStatus<Run> {
    let run = match new.kind.as_deref() {
        None | Some("full") => app.admin.runs.start(&id).await?,
        Some("listing") => app.admin.runs.start_listing(&id).await?,
        Some(_) => return Err(InvalidValue::new("kind", Rule::one_of(["full", "listing"])).into()),
    };
    let status = if run.is_new { StatusCode::ACCEPTED } else { StatusCode::OK };
    Ok((status, Json(app.queries.runs.get(run.id).await?)))
}

/// List a seller's runs
#[utoipa::path(get, path = "/v1/sellers/{id}/runs", tag = "runs", params(("id" = String, Path), Paging),
    responses((status = 200, description = "Newest first", body = List<Run>)))]
async fn list_runs(State(app): App, Id(id): Id<SellerId>, Params(paging): Params<Paging>) -> Reply<List<Run>> {
    app.queries.sellers.require(&id).await?;
    let request = page_request(paging.limit, paging.cursor)?;
    Ok(Json(list(app.queries.runs.of_seller(&id, &request).await?)))
}

/// Show a run
#[utoipa::path(get, path = "/v1/runs/{id}", tag = "runs", params(("id" = String, Path)),
    responses((status = 200, description = "The run", body = Run)))]
async fn get_run(State(app): App, Id(id): Id<RunId>) -> Reply<Run> {
    Ok(Json(app.queries.runs.get(id).await?))
}

/// Cancel an open run
#[utoipa::path(post, path = "/v1/runs/{id}/cancel", tag = "runs", params(("id" = String, Path)),
    responses((status = 200, description = "The run, now FAILED", body = Run)))]
async fn cancel_run(State(app): App, Id(id): Id<RunId>, _: NoFields) -> Reply<Run> {
    app.admin.runs.cancel(id).await?;
    Ok(Json(app.queries.runs.get(id).await?))
}

/// List a run's tasks
#[utoipa::path(get, path = "/v1/runs/{id}/tasks", tag = "runs", params(("id" = String, Path), TaskQuery),
    responses((status = 200, description = "Ended tasks are kept for a week", body = List<Task>)))]
async fn list_tasks(State(app): App, Id(id): Id<RunId>, Params(query): Params<TaskQuery>) -> Reply<List<Task>> {
    let status = parsed(query.status.as_deref())?;
    let request = page_request(query.limit, query.cursor)?;
    Ok(Json(list(app.queries.runs.tasks(id, status, &request).await?)))
}

/// Retry a failed task of an open run
#[utoipa::path(post, path = "/v1/tasks/{id}/retry", tag = "runs", params(("id" = String, Path)),
    responses((status = 202, description = "The task, WAITING again", body = Task)))]
async fn retry_task(State(app): App, Id(id): Id<TaskId>, _: NoFields) -> ReplyWithStatus<Task> {
    Ok((StatusCode::ACCEPTED, Json(Task::from(&app.admin.runs.retry_task(id).await?))))
}
