//! Tells a destination when a person is needed, and when that ends.
//!
//! Problems are a state, not a log: what is sent is the difference from what the destination last accepted.

use std::sync::Arc;

use chrono::TimeDelta;
use crawler_contract::{NoticeType, Problem, ProblemNotice};
use crawler_domain::{Destination, DestinationKind, EventId, Readiness, Time};
use crawler_store::{Stored, ToldProblems, Transaction};
use serde_json::json;
use tokio::sync::Mutex;

use super::{chat_sender::ChatSender, chat_text, courier::Courier};
use crate::{
    ChatMessage, DeliveryError, Message, Queries,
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

pub(super) struct Alerter<'a> {
    courier: &'a Courier<'a>,
    destination: &'a Destination,
}

impl<'a> Alerter<'a> {
    pub(super) fn new(courier: &'a Courier<'a>, destination: &'a Destination) -> Self {
        Self { courier, destination }
    }

    pub(super) async fn tell(&self, watch: &ProblemWatch) -> Result<()> {
        let Courier { context, outbox, .. } = *self.courier;
        if !self.destination.filter.wants_problems() {
            return Ok(());
        }
        let told = context.store.get::<ToldProblems>(&outbox).await?;
        let mut told = told.unwrap_or_else(|| Stored::new(ToldProblems { outbox, ..ToldProblems::default() }));
        let mut known: Vec<Problem> = told.problems.iter().filter_map(|json| serde_json::from_str(json).ok()).collect();
        let notices = self.news(&known, &watch.open_problems(context.now()).await?);
        if notices.is_empty() || context.now() < told.busy_until {
            return Ok(());
        }
        let Some(mut claim) = self.wait_for_turn().await? else { return Ok(()) };
        told.busy_until = context.now() + self.courier.lease();
        claim.put(&told);
        let Some(revision) = unless_conflict(context.store.commit(claim).await)? else { return Ok(()) };
        told.committed(revision);

        let accepted = self.send(&notices).await?;
        for notice in &notices[..accepted] {
            known.retain(|problem| !is_same(problem, &notice.data));
            known.extend((notice.kind == NoticeType::ProblemRaised).then(|| notice.data.clone()));
        }
        told.problems = known.iter().map(|problem| json!(problem).to_string()).collect();
        told.busy_until = context.now();
        if accepted == 0 || (accepted < notices.len() && !self.is_chat()) {
            told.busy_until += context.settings.delivery_backoff.delay(0, "problems");
        }
        unless_conflict(context.store.save(&mut told).await)?;
        Ok(())
    }

    fn news(&self, known: &[Problem], open: &[Problem]) -> Vec<ProblemNotice> {
        let Destination { name, filter, .. } = self.destination;
        let timestamp = self.courier.context.now();
        let concerns_it = |problem: &&Problem| {
            let seller = problem.seller_id.as_deref().and_then(|seller| seller.parse().ok());
            seller.is_none_or(|seller| filter.follows(&seller)) && problem.destination != Some(name.to_string())
        };
        let is_among = |problems: &[Problem], problem| problems.iter().any(|other| is_same(other, problem));
        let raised = open.iter().filter(concerns_it).filter(|problem| !is_among(known, problem));
        let ended = known.iter().filter(|problem| !is_among(open, problem));
        let notice = |(kind, problem): (NoticeType, &Problem)| ProblemNotice {
            id: EventId::derive(format_args!("{name}/{timestamp}/{}", json!(problem))).to_string(),
            kind,
            timestamp,
            data: problem.clone(),
        };
        let raised = raised.map(|problem| (NoticeType::ProblemRaised, problem));
        raised
            .chain(ended.map(|problem| (NoticeType::ProblemEnded, problem)))
            .take(NOTICES_PER_TURN)
            .map(notice)
            .collect()
    }

    fn is_chat(&self) -> bool {
        self.destination.target.kind() == DestinationKind::Slack
    }

    /// While a webhook is down, the wait after a failed notice is what spaces out the tries.
    async fn wait_for_turn(&self) -> Result<Option<Transaction>> {
        if self.is_chat() {
            return ChatSender::new(self.courier).wait_for_turn().await;
        }
        let is_closed = self.courier.health().await?.readiness(self.courier.context.now()) == Readiness::Closed;
        Ok((!is_closed && self.courier.has_time()).then(Transaction::default))
    }

    /// Returns how many of the first notices were accepted.
    async fn send(&self, notices: &[ProblemNotice]) -> Result<usize> {
        if self.is_chat() {
            let mut message = ChatMessage::default();
            let told = notices.iter().take_while(|notice| message.add_line(&chat_text::of_notice(notice))).count();
            let (attempt, _) = ChatSender::new(self.courier).send(&message).await?;
            return Ok(if attempt.is_delivered { told } else { 0 });
        }
        for (accepted, notice) in notices.iter().enumerate() {
            if !self.courier.has_time() {
                return Ok(accepted);
            }
            match self.courier.send(Message::Notice(notice)).await?.1 {
                Ok(()) => continue,
                // A receiver that takes events and refuses notices is not down.
                Err(error @ DeliveryError::Refused(_)) => {
                    let now = self.courier.context.now();
                    self.courier.update_health(|health| health.wait(&error.to_string(), now)).await?;
                }
                Err(error) => {
                    self.courier.note_failure(None, &error).await?;
                }
            }
            return Ok(accepted);
        }
        Ok(notices.len())
    }
}

/// A problem whose figures move is still the same one.
fn is_same(a: &Problem, b: &Problem) -> bool {
    (a.kind, &a.seller_id, &a.destination) == (b.kind, &b.seller_id, &b.destination)
}
