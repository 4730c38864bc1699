//! Tells a destination when a person is needed, and when that ends.
//!
//! Problems are a state, not a log: what is sent is the difference from what the destination last accepted.

use std::sync::Arc;

use chrono::TimeDelta;
use crawler_contract::{NoticeType, Problem, ProblemDetails, ProblemNotice};
use crawler_domain::{Destination, DestinationKind, EventId, Readiness, Time};
use crawler_store::{Stored, ToldProblems};
use serde_json::json;
use tokio::sync::Mutex;

use super::{
    chat::of_notice,
    sender::{Sender, Turn},
};
use crate::{
    ChatMessage, Message, Queries,
    error::{Result, unless_conflict},
};

const LOOK_INTERVAL: TimeDelta = TimeDelta::seconds(2);
const NOTICES_PER_TURN: usize = 30;

/// The open problems, found at most once in a while however many destinations ask.
pub(super) struct ProblemWatch {
    queries: Queries,
    latest: Mutex<Option<(Time, Arc<[Problem]>)>>,
}

impl ProblemWatch {
    pub(super) fn new(queries: Queries) -> Self {
        Self { queries, latest: Mutex::default() }
    }

    async fn open_problems(&self, now: Time) -> Result<Arc<[Problem]>> {
        let mut latest = self.latest.lock().await;
        if let Some((_, problems)) = latest.as_ref().filter(|(at, _)| (now - *at).abs() < LOOK_INTERVAL) {
            return Ok(problems.clone());
        }
        let problems: Arc<[Problem]> = self.queries.status.get().await?.problems.into();
        *latest = Some((now, problems.clone()));
        Ok(problems)
    }
}

pub(super) async fn tell(sender: &Sender<'_>, watch: &ProblemWatch) -> Result<()> {
    let (context, outbox) = (sender.context, sender.outbox());
    if !sender.destination.filter.wants_problems() {
        return Ok(());
    }
    let told = context.store.get::<ToldProblems>(&outbox).await?;
    let mut told = told.unwrap_or_else(|| Stored::new(ToldProblems { outbox, ..ToldProblems::default() }));
    let mut known: Vec<Problem> = told.problems.iter().filter_map(|json| serde_json::from_str(json).ok()).collect();
    let mut notices = news(sender.destination, &known, &watch.open_problems(context.now()).await?, context.now());
    // While the destination is down, the wait after a failed notice is what spaces out the tries.
    while !notices.is_empty()
        && told.busy_until <= context.now()
        && let Some(mut turn) = sender.next_turn().await?
        && turn.health.readiness(context.now()) != Readiness::Closed
    {
        let mut claim = sender.claim(&mut turn);
        told.busy_until = context.now() + sender.lease();
        claim.put(&told);
        let Some(revision) = unless_conflict(context.store.commit(claim).await)? else { break };
        told.committed(revision);

        let accepted = send_first(sender, &turn, &notices).await?;
        for notice in notices.drain(..accepted) {
            known.retain(|problem| !is_same(problem, &notice.data));
            known.extend((notice.kind == NoticeType::ProblemRaised).then_some(notice.data));
        }
        told.problems = known.iter().map(|problem| json!(problem).to_string()).collect();
        told.busy_until = context.now();
        if accepted == 0 {
            told.busy_until += context.settings.delivery_backoff.delay(0, "problems");
        }
        if unless_conflict(context.store.save(&mut told).await)?.is_none() {
            break;
        }
    }
    Ok(())
}

fn news(destination: &Destination, known: &[Problem], open: &[Problem], timestamp: Time) -> Vec<ProblemNotice> {
    let Destination { name, filter, .. } = destination;
    let concerns_it = |problem: &&Problem| {
        let seller = problem.seller_id.as_deref().and_then(|seller| seller.parse().ok());
        seller.is_none_or(|seller| filter.follows(&seller)) && problem.destination != Some(name.to_string())
    };
    let is_among = |problems: &[Problem], problem| problems.iter().any(|other| is_same(other, problem));
    let raised =
        open.iter().filter(concerns_it).filter(|problem| !is_among(known, problem) || has_grown(known, problem));
    let ended = known.iter().filter(|problem| !is_among(open, problem));
    let notice = |(kind, problem): (NoticeType, &Problem)| ProblemNotice {
        id: EventId::derive(format_args!("{name}/{timestamp}/{}", json!(problem))).to_string(),
        kind,
        timestamp,
        data: problem.clone(),
    };
    let raised = raised.map(|problem| (NoticeType::ProblemRaised, problem));
    raised.chain(ended.map(|problem| (NoticeType::ProblemEnded, problem))).take(NOTICES_PER_TURN).map(notice).collect()
}

/// Sends one message, and returns how many notices were accepted with it.
async fn send_first(sender: &Sender<'_>, turn: &Turn, notices: &[ProblemNotice]) -> Result<usize> {
    let mut chat = ChatMessage::default();
    let (count, message) = if sender.destination.target.kind() == DestinationKind::Slack {
        (
            notices.iter().take_while(|notice| chat.add_line(&of_notice(notice, sender.destination.language))).count(),
            Message::Chat(&chat),
        )
    } else {
        (1, Message::Notice(&notices[0]))
    };
    let Err(error) = sender.send(turn, message).await?.1 else { return Ok(count) };
    sender.note_failure(turn, message, &error).await.map(|_| 0)
}

/// A problem whose figures move is still the same one.
fn is_same(a: &Problem, b: &Problem) -> bool {
    let has_same_subject = match (&a.details, &b.details) {
        (
            Some(ProblemDetails::SilentReader { reader: a, .. }),
            Some(ProblemDetails::SilentReader { reader: b, .. }),
        ) => a == b,
        _ => (&a.seller_id, &a.destination) == (&b.seller_id, &b.destination),
    };
    a.kind == b.kind && has_same_subject
}

/// Each order that comes to be at risk needs a person, even while another still does.
fn has_grown(known: &[Problem], problem: &Problem) -> bool {
    let Some(ProblemDetails::OrderAtRisk { count, item_nos }) = &problem.details else { return false };
    known.iter().any(|told| {
        matches!(&told.details, Some(ProblemDetails::OrderAtRisk { count: told_count, item_nos: told_items })
            if count > told_count || item_nos.iter().any(|item| !told_items.contains(item)))
    })
}
