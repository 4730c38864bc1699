//! Follows a run to its end, with a progress bar on standard error.

use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use crawler_contract::{Run, Status};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use tokio::time::{Instant, sleep};

use crate::{client::Api, exit::Failure};

const ESTIMATE_INTERVAL: Duration = Duration::from_secs(5);
const STEPS_IN_A_LOG: u64 = 4;
/// A restart of `serve`, or a dropped connection, should not end a wait of hours.
const MAX_MISSED_POLLS: u32 = 10;

pub(crate) async fn follow(api: &Api, mut run: Run) -> Result<Run> {
    let path = format!("/v1/runs/{}", run.execution_id);
    let style = ProgressStyle::with_template("[{bar:32}] {human_pos}/{human_len} tasks  {msg}")?.progress_chars("#>-");
    let bar = ProgressBar::new(1).with_style(style);
    let began = Instant::now();
    let mut estimated_at: Option<Instant> = None;
    let mut logged_step = 0;
    let mut missed = 0;
    loop {
        let done = run.completed_tasks.unsigned_abs();
        let total = run.total_tasks_created.unsigned_abs().max(1);
        if done > 0 && estimated_at.is_none_or(|at| at.elapsed() > ESTIMATE_INTERVAL) || estimated_at.is_none() {
            bar.set_message(api.get("/v1/status").await.map(|status| outlook(&status)).unwrap_or_default());
            estimated_at = Some(Instant::now()).filter(|_| done > 0 || began.elapsed() > ESTIMATE_INTERVAL);
        }
        bar.set_length(total);
        bar.set_position(done);
        if bar.is_hidden() && done * STEPS_IN_A_LOG / total > logged_step {
            logged_step = done * STEPS_IN_A_LOG / total;
            let outlook = if done < total { bar.message() } else { String::new() };
            eprintln!("[{:-<32}] {done}/{total} tasks  {outlook}", "#".repeat((done * 32 / total) as usize));
        }
        if run.completed_at.is_some() {
            bar.finish_with_message("");
            return Ok(run);
        }
        sleep((began.elapsed() / 20).clamp(Duration::from_millis(100), Duration::from_secs(3))).await;
        match api.get(&path).await {
            Ok(latest) => (run, missed) = (latest, 0),
            Err(error) if error.is::<Failure>() && missed < MAX_MISSED_POLLS => {
                missed += 1;
                sleep(Duration::from_secs(1)).await;
            }
            Err(error) => return Err(error),
        }
    }
}

/// The server's estimate knows the hourly budget, which the pace so far does not show.
fn outlook(status: &Status) -> String {
    if status.crawl_paused {
        return "paused; `crawlctl resume` carries on".to_owned();
    }
    let end = status.backlog.expected_end;
    let left = end.map(|end| (end - Utc::now()).to_std().unwrap_or_default().max(Duration::from_secs(1)));
    left.map(|left| format!("about {} left", HumanDuration(left))).unwrap_or_default()
}
