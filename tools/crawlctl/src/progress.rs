//! Follows a run to its end, with a progress bar on standard error.

use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use crawler_contract::{Run, WaitReason, Waiting};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use tokio::time::{Instant, sleep};

use crate::{cell::timestamp, client::Api, exit::Failure, output::printable};

const STEPS_IN_A_LOG: u64 = 4;
/// A restart of `serve`, or a dropped connection, should not end a wait of hours.
const MAX_MISSED_POLLS: u32 = 10;

pub(crate) async fn follow(api: &Api, mut run: Run) -> Result<Run> {
    let path = format!("/v1/runs/{}", run.execution_id);
    let style = ProgressStyle::with_template("[{bar:32}] {human_pos}/{human_len} tasks  {msg}")?.progress_chars("#>-");
    let bar = ProgressBar::new(1).with_style(style);
    let began = Instant::now();
    let mut logged_reason = None;
    let mut logged_step = 0;
    let mut missed = 0;
    loop {
        let done = run.completed_tasks.unsigned_abs();
        let total = run.total_tasks_created.unsigned_abs().max(1);
        bar.set_message(outlook(&run));
        let reason = run.waiting.as_ref().map(|waiting| waiting.reason);
        if bar.is_hidden() && reason.is_some() && reason != logged_reason {
            logged_reason = reason;
            eprintln!("{}", bar.message());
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
fn outlook(run: &Run) -> String {
    let left = run.expected_end.map(|end| {
        let left = (end - Utc::now()).to_std().unwrap_or_default().max(Duration::from_secs(1));
        format!("about {} left", HumanDuration(left))
    });
    left.into_iter().chain(run.waiting.as_ref().map(waiting_text)).collect::<Vec<_>>().join(". ")
}

pub(crate) fn waiting_text(waiting: &Waiting) -> String {
    let next = match waiting.next_try_at {
        _ if waiting.reason == WaitReason::Paused => "; `crawlctl resume` carries on".to_owned(),
        next_try_at => next_try_at.map(|at| format!("; the next try is at {}", timestamp(at))).unwrap_or_default(),
    };
    printable(&format!("{}{next}", waiting.message))
}
