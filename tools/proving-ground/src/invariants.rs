//! What must hold once the faults have stopped.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use crawler_contract::{Event, EventType, Product};
use crawler_domain::{SellerId, TaskStatus};
use crawler_simulator::{Catalogue, Item};
use crawler_store::PageRequest;

use crate::{Attempt, World};

const ATTEMPTS_BEFORE_FAILURE: usize = 5;

/// Every state that each product has had, oldest first. Nothing stands for a time when it was gone.
#[derive(Default)]
pub(crate) struct History(BTreeMap<u64, Vec<Option<Item>>>);

impl History {
    pub(crate) fn record(&mut self, catalogue: &Catalogue) {
        for item in catalogue.items.keys() {
            self.0.entry(*item).or_default();
        }
        for (item, states) in &mut self.0 {
            let state = catalogue.items.get(item).cloned();
            if states.last() != Some(&state) {
                states.push(state);
            }
        }
    }
}

type Shows = fn(&Product, &Item) -> bool;

/// Each endpoint is read at its own moment, so each has its own test of whether a product shows a state.
const PARTS: [(&str, Shows); 3] = [
    ("listing", |shown, real| (&shown.name, shown.price, &shown.seller_id) == (&real.name, real.price, &real.seller)),
    ("detail", |shown, real| shown.description.as_ref() == Some(&real.description)),
    ("options", |shown, real| shown.options.iter().map(|option| (&option.option_no, &option.stock)).eq(&real.stock)),
];

pub(crate) async fn check(world: &World, sellers: &[SellerId], history: &History) -> Result<String> {
    let attempts = world.receiver.attempts();
    check_order(&attempts)?;
    let events = check_events(&attempts, history)?;
    check_copy(world, sellers)?;
    let broken = world.market().log.iter().find_map(|request| Some((request.broken_limit?, request.at)));
    ensure!(broken.is_none(), "a limit was exceeded: {broken:?}");
    let runs = check_runs(world, sellers).await?;
    check_rules(world).await?;
    let requests = world.market().log.len();
    Ok(format!(
        "{runs} runs, {requests} requests, {events} events in {} attempts, ending {}",
        attempts.len(),
        world.crawler.now()
    ))
}

fn check_copy(world: &World, sellers: &[SellerId]) -> Result<()> {
    let (mut copy, market) = (world.receiver.catalogue(), world.market());
    for real in
        market.catalogue.items.values().filter(|item| sellers.iter().any(|seller| seller.as_str() == item.seller))
    {
        let shown = copy.remove(&real.item_no).with_context(|| format!("the receiver lacks {}", real.item_no))?;
        let sold_out = !real.stock.is_empty() && real.stock.values().all(|&stock| stock == 0);
        let is_equal = PARTS.iter().all(|(_, shows)| shows(&shown, real)) && shown.listed && shown.sold_out == sold_out;
        ensure!(is_equal, "the receiver has {shown:?} for {real:?}");
    }
    ensure!(copy.is_empty(), "the receiver still has {:?}", copy.keys());
    Ok(())
}

/// No version is first tried before the one below it has been accepted or has run out of attempts.
fn check_order(attempts: &[Attempt]) -> Result<()> {
    let (mut tries, mut accepted) = (BTreeMap::<_, usize>::new(), BTreeSet::new());
    for Attempt { event, accepted: was_accepted, .. } in attempts {
        let (item, version) = (event.data.product.item_no, event.data.version);
        let earlier = (item, version - 1);
        let may_go =
            version == 1 || accepted.contains(&earlier) || tries.get(&earlier) >= Some(&ATTEMPTS_BEFORE_FAILURE);
        ensure!(may_go, "version {version} of {item} was sent before version {}", version - 1);
        *tries.entry((item, version)).or_default() += 1;
        accepted.extend(was_accepted.then_some((item, version)));
    }
    Ok(())
}

fn check_events(attempts: &[Attempt], history: &History) -> Result<usize> {
    let mut by_product = BTreeMap::<u64, BTreeMap<u64, &Event>>::new();
    for Attempt { event, .. } in attempts.iter().filter(|attempt| attempt.accepted) {
        let first =
            by_product.entry(event.data.product.item_no).or_default().entry(event.data.version).or_insert(event);
        ensure!(*first == event, "two different events share a version: {first:?} and {event:?}");
    }
    for (item, versions) in &by_product {
        ensure!(
            versions.keys().copied().eq(1..=versions.len() as u64),
            "the versions of {item} have a gap: {:?}",
            versions.keys()
        );
        let events: Vec<_> = versions.values().copied().collect();
        check_story(&events, history.0.get(item).map_or(&[], Vec::as_slice))
            .with_context(|| format!("product {item}"))?;
    }
    Ok(by_product.values().map(BTreeMap::len).sum())
}

/// Each part of each event is a state that the product had, and never an older one than the event before showed.
fn check_story(events: &[&Event], states: &[Option<Item>]) -> Result<()> {
    for (part, shows) in PARTS {
        let mut place = 0;
        for event in events {
            let is_shown = |state: &Option<Item>| state.as_ref().is_some_and(|real| shows(&event.data.product, real));
            let ahead = states[place..].iter().position(is_shown);
            place += ahead
                .with_context(|| format!("the {part} of version {} is invented or out of date", event.data.version))?;
        }
    }
    for (before, event) in events.iter().zip(&events[1..]) {
        let is_news = !event.data.changes.is_empty() && event.data.product != before.data.product;
        ensure!(event.kind != EventType::ProductUpdated || is_news, "version {} changes nothing", event.data.version);
    }
    let was_removed = events.iter().any(|event| event.kind == EventType::ProductRemoved);
    ensure!(!was_removed || states.contains(&None), "it was announced as removed, but never left");
    Ok(())
}

async fn check_runs(world: &World, sellers: &[SellerId]) -> Result<usize> {
    let (store, everything, mut count) = (world.crawler.store(), PageRequest::first(1_000), 0);
    for seller in sellers {
        for run in store.runs().of_seller(seller, &everything).await?.items {
            let (tally, tasks) = (
                world.crawler.queries.runs.report(run.id).await?.tally,
                store.tasks().of_run(run.id, None, &everything).await?.items,
            );
            ensure!(!run.is_open() && tasks.iter().all(|task| task.has_ended()), "run {} has not ended", run.id);
            let (total, failed) =
                (tasks.len() as i64, tasks.iter().filter(|task| task.status == TaskStatus::Failed).count() as i64);
            let is_exact = (tally.total, tally.completed, tally.failed) == (total, total, failed);
            ensure!(is_exact, "run {} has {total} tasks, {failed} failed, but counts {tally:?}", run.id);
            count += 1;
        }
    }
    ensure!(
        store.sellers().activity().await?.iter().all(|activity| activity.open_run.is_none()),
        "a seller is still held by a run"
    );
    Ok(count)
}

async fn check_rules(world: &World) -> Result<()> {
    let rules = world.rules();
    for schedule in
        world.crawler.store().sellers().schedules().await?.iter().filter(|schedule| schedule.error.is_none())
    {
        let (wanted, rule) = (
            schedule.is_active().then(|| schedule.interval.rate_expression()),
            rules.get(&schedule.rule_name.to_string()),
        );
        ensure!(wanted.as_ref() == rule, "the rule of {} is {rule:?}, not {wanted:?}", schedule.seller_id);
    }
    Ok(())
}
