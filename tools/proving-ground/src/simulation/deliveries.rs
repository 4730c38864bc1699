//! Checks of what the receiver was sent: order, versions and repeats.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};

use super::{history::History, story};
use crate::Attempt;

const ATTEMPTS_BEFORE_FAILURE: usize = 5;

/// No version is first tried before the receiver's one below it has been accepted or has run out of attempts.
pub(super) fn check_order(attempts: &[Attempt]) -> Result<()> {
    let key = |attempt: &Attempt| (attempt.event.data.product.item_no, attempt.event.data.version);
    let sent: BTreeSet<_> = attempts.iter().map(key).collect();
    let mut tries = BTreeMap::<_, usize>::new();
    let mut accepted = BTreeSet::new();
    for attempt in attempts {
        let (item, version) = key(attempt);
        if let Some(earlier) = sent.range((item, 0)..(item, version)).next_back() {
            let has_ended = accepted.contains(earlier) || tries.get(earlier) >= Some(&ATTEMPTS_BEFORE_FAILURE);
            ensure!(has_ended, "version {version} of {item} was sent before version {}", earlier.1);
        }
        *tries.entry((item, version)).or_default() += 1;
        accepted.extend(attempt.accepted.then_some((item, version)));
    }
    Ok(())
}

/// Returns the number of events.
pub(super) fn check_events(attempts: &[Attempt], history: &History) -> Result<usize> {
    let mut by_product = BTreeMap::<u64, BTreeMap<u64, &Attempt>>::new();
    let mut accepted = BTreeSet::new();
    for attempt in attempts {
        let (item, version) = (attempt.event.data.product.item_no, attempt.event.data.version);
        let first = &by_product.entry(item).or_default().entry(version).or_insert(attempt).event;
        ensure!(*first == attempt.event, "two different events share a version: {first:?} and {:?}", attempt.event);
        accepted.extend(attempt.accepted.then_some((item, version)));
    }
    for (&item, versions) in &by_product {
        let gap = (1..=versions.len() as u64).find(|&version| !accepted.contains(&(item, version)));
        ensure!(gap.is_none(), "the receiver never got version {gap:?} of {item}");
        story::check(versions.values().copied(), item, history).with_context(|| format!("product {item}"))?;
    }
    Ok(accepted.len())
}
