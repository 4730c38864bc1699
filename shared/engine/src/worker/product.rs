//! A task that reads one product's detail or options.

use crawler_domain::{
    DataHash, DetailReading, ItemNo, OptionReading, Outcome, Product, ReadContext, TaskType, Time, composed,
};
use crawler_marketplace::{Unreadable, parse_detail, parse_options};

use super::{
    lease::{Commit, Interruption, Lease, MAX_COMMIT_TRIES, Step},
    requests::{Evidence, TaskRequests},
};
use crate::Answer;

enum Observation {
    Detail(Box<DetailReading>, DataHash),
    Options(Vec<OptionReading>, DataHash),
    Gone,
}

impl Observation {
    fn parse(item: ItemNo, part: TaskType, body: &[u8]) -> Result<Self, Unreadable> {
        Ok(match part {
            TaskType::ProductOption => Self::Options(parse_options(item, body)?, DataHash::of(body)),
            _ => Self::Detail(Box::new(parse_detail(item, body)?), DataHash::of(body)),
        })
    }

    fn description(&self) -> Option<&str> {
        let Self::Detail(reading, _) = self else { return None };
        reading.description.value()?.as_deref()
    }

    fn apply(&self, product: &mut Product, lease: &Lease<'_>, at: Time) -> Outcome {
        let (task, run) = (lease.task(), lease.run());
        let context = ReadContext {
            run: run.id,
            found_by: run.found_by(),
            purpose: task.purpose,
            price_guard: run.price_guard,
            at,
        };
        match self {
            Self::Detail(reading, hash) => product.observe_detail(reading, *hash, &context),
            Self::Options(readings, hash) => product.observe_options(readings, *hash, &context),
            Self::Gone => product.observe_gone(task.id.kind(), &context),
        }
    }
}

pub(super) async fn read_product(
    requests: &TaskRequests,
    lease: &mut Lease<'_>,
    item: ItemNo,
) -> Result<(), Interruption> {
    let store = &lease.context.store;
    let url = lease.task().request_url.clone();
    let part = lease.task().id.kind();
    let parse = |body: &[u8]| Observation::parse(item, part, body);
    let Answer { content, asked_at } = requests.fetch(lease, url.as_str(), &[404, 410], parse).await?;
    let (observation, mut unarchived) = content.unzip();
    let observation = observation.unwrap_or(Observation::Gone);

    for _ in 0..MAX_COMMIT_TRIES {
        let mut stored = store.products().one(&lease.task().seller_id, item).await?;
        let outcome = observation.apply(&mut stored.product, lease, asked_at);
        if let Some(description) = observation.description().filter(|_| outcome.stored) {
            store.put_text(&composed(description)).await?;
        }
        if let Some(evidence) = evidence_in(&outcome)
            && let Some(body) = unarchived.take()
        {
            requests.archive(lease, evidence, body).await;
        }

        let mut step = Step::default();
        step.tally.unreadable = (!outcome.unreadable_fields.is_empty()).into();
        step.tally.unconfirmed = outcome.is_unconfirmed.into();
        let warnings = outcome.unreadable_fields.iter().chain(&outcome.conflict);
        step.warnings = warnings.map(|text| format!("item {item}: {text}")).collect();
        stored.write_to(&mut step.transaction, outcome.event);
        let mut task = lease.task().clone();
        task.complete()?;
        if lease.commit(task, step).await? == Commit::Done {
            return Ok(());
        }
    }
    Err(Interruption::contended())
}

fn evidence_in(outcome: &Outcome) -> Option<Evidence> {
    if outcome.stored || outcome.event.is_some() {
        Some(Evidence::OfChange)
    } else {
        (!outcome.unreadable_fields.is_empty()).then_some(Evidence::Unreadable)
    }
}
