//! The routes of the pool's agents.

use axum::{Json, extract::State};
use crawler_contract::{Agent, AgentPatch, AgentStats, List, Paging};
use crawler_domain::AgentId;
use crawler_store::StoreError;
use utoipa_axum::routes;

use crate::{
    input::{Body, Id, Params, parsed},
    paging::page_request,
    state::{App, Reply, Routes},
};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(list_agents)).routes(routes!(agent_stats)).routes(routes!(update_agent))
}

/// List the agents
#[utoipa::path(get, path = "/v1/agents", tag = "agents", params(Paging),
    responses((status = 200, description = "In order of id. Tokens are never shown", body = List<Agent>)))]
async fn list_agents(State(app): App, Params(paging): Params<Paging>) -> Reply<List<Agent>> {
    let request = page_request(paging.limit, paging.cursor)?;
    let after = parsed::<AgentId>(request.cursor.as_deref()).map_err(|_| StoreError::BadCursor)?;
    let agents = app.queries.agents.reports().await?;
    let later = agents.iter().filter(|report| Some(report.agent.id) > after);
    let items: Vec<_> = later.take(request.limit).map(Agent::from).collect();
    let next_cursor =
        items.last().map(|last| last.user_agent_id).filter(|&id| id < AgentId::POOL_SIZE).map(|id| id.to_string());
    Ok(Json(List { items, next_cursor }))
}

/// Show the pool's statistics
#[utoipa::path(get, path = "/v1/agents/stats", tag = "agents",
    responses((status = 200, description = "The statistics", body = AgentStats)))]
async fn agent_stats(State(app): App) -> Reply<AgentStats> {
    Ok(Json(app.queries.agents.stats().await?))
}

/// Block an agent, or lift its block
#[utoipa::path(patch, path = "/v1/agents/{id}", tag = "agents", params(("id" = u8, Path, minimum = 1, maximum = 50)),
    request_body = AgentPatch, responses((status = 200, description = "The agent", body = Agent)))]
async fn update_agent(State(app): App, Id(id): Id<AgentId>, Body(patch): Body<AgentPatch>) -> Reply<Agent> {
    Ok(Json(Agent::from(&app.admin.switches.set_agent_status(id, patch.status.parse()?).await?)))
}
