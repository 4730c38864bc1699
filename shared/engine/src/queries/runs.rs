//! Runs, their tasks, and their sums by day.

use std::sync::Arc;

use chrono::Days;
use crawler_contract::{Day, Run, Task};
use crawler_domain::{RunId, SellerId, Subject, TaskStatus};
use crawler_store::{Page, PageRequest, Reader};

use super::{concurrent::in_order, forecast::Forecaster};
use crate::{Clock, EngineError, RunReport, error::Result};

const MAX_WARNINGS_SHOWN: usize = 20;

pub struct RunQueries {
    pub(super) store: Reader,
    pub(super) clock: Arc<dyn Clock>,
    pub(super) forecaster: Forecaster,
}

impl RunQueries {
    pub async fn report(&self, id: RunId) -> Result<RunReport> {
        self.reports(&[id]).await?.pop().ok_or_else(|| EngineError::not_found(Subject::Run, id))
    }

    /// Those of `ids` that exist.
    pub async fn reports(&self, ids: &[RunId]) -> Result<Vec<RunReport>> {
        RunReport::load_many(&self.store, ids).await
    }

    pub async fn get(&self, id: RunId) -> Result<Run> {
        let mut run = run_view(&self.store, self.report(id).await?).await?;
        self.forecaster.add_to(vec![&mut run]).await?;
        Ok(run)
    }

    /// Newest first.
    pub async fn of_seller(&self, seller: &SellerId, request: &PageRequest) -> Result<Page<Run>> {
        let page = self.store.runs().of_seller(seller, request).await?.map(|run| run.id);
        let reports = self.reports(&page.items).await?;
        let mut views = in_order(reports.into_iter().map(|report| run_view(&self.store, report)).collect()).await?;
        self.forecaster.add_to(views.iter_mut().collect()).await?;
        Ok(page.with_items(views))
    }

    pub async fn tasks(&self, run: RunId, status: Option<TaskStatus>, request: &PageRequest) -> Result<Page<Task>> {
        self.report(run).await?;
        Ok(self.store.tasks().of_run(run, status, request).await?.map(|task| Task::from(&task)))
    }

    /// The last `days` days, today included, newest first.
    pub async fn daily(&self, days: u64, seller: Option<&SellerId>, request: &PageRequest) -> Result<Page<Day>> {
        let since = self.clock.now().date_naive() - Days::new(days.saturating_sub(1));
        let page = self.store.sellers().daily_stats(since, seller, request).await?;
        Ok(page.map(|stats| Day {
            date: stats.day,
            seller_id: stats.seller_id.to_string(),
            runs: stats.runs,
            failed_runs: stats.failed_runs,
            total_tasks_created: stats.tally.total,
            completed_tasks: stats.tally.completed,
            failed_tasks: stats.tally.failed,
            progress_rate: stats.tally.progress_rate(),
            success_rate: stats.tally.success_rate(),
            requests: stats.tally.requests,
        }))
    }
}

pub(super) async fn run_view(store: &Reader, RunReport { run, tally }: RunReport) -> Result<Run> {
    let warnings = match tally.warnings {
        0 => Vec::new(),
        _ => store.runs().warnings(run.id, MAX_WARNINGS_SHOWN).await?,
    };
    Ok(Run {
        execution_id: run.id.to_string(),
        schedule_id: run.schedule_id.map(|id| id.to_string()),
        seller_id: run.seller_id.to_string(),
        kind: run.kind,
        status: run.status,
        cancelled: run.cancelled,
        cancelled_tasks: tally.cancelled,
        total_tasks_created: tally.total,
        completed_tasks: tally.completed,
        failed_tasks: tally.failed,
        progress_rate: tally.progress_rate(),
        success_rate: tally.success_rate(),
        requests: tally.requests,
        skipped_firings: run.skipped_firings,
        started_at: run.started_at,
        completed_at: run.completed_at,
        error_message: run.error.clone(),
        warnings,
        warning_count: tally.warnings,
        expected_end: None,
        waiting: None,
    })
}
