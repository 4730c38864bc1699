use crawler_proving_ground::{Sabotage, simulate};

/// Between them, about a minute of a debug build on two cores.
const SEEDS_A_TEST: u64 = 10;

fn check_seeds(first: u64) {
    for seed in first..first + SEEDS_A_TEST {
        if let Err(error) = simulate(seed, None) {
            panic!("seed {seed}: {error:#}\nReplay it with: scripts/bench faults --seed {seed}");
        }
    }
}

#[test]
fn every_check_holds_for_the_first_seeds() {
    check_seeds(0);
}

#[test]
fn every_check_holds_for_the_next_seeds() {
    check_seeds(SEEDS_A_TEST);
}

#[test]
fn a_seed_replays_exactly() {
    assert_eq!(simulate(77, None).unwrap(), simulate(77, None).unwrap());
}

#[track_caller]
fn check_is_caught(sabotage: Sabotage, complaints: &[&str]) {
    let is_expected =
        |complaint: &anyhow::Error| complaints.iter().any(|words| format!("{complaint:#}").contains(words));
    let mut failures = (0..40).filter_map(|seed| simulate(seed, Some(sabotage)).err());
    assert!(failures.any(|complaint| is_expected(&complaint)), "no seed noticed");
}

#[test]
fn a_broken_lease_check_is_caught() {
    check_is_caught(Sabotage::LeaseCheck, &["but counts", "has not ended", "still not so that all work is done"]);
}

#[test]
fn a_broken_outbox_transaction_is_caught() {
    check_is_caught(Sabotage::OutboxTransaction, &["was sent before", "the receiver"]);
}

#[test]
fn a_broken_ordering_rule_is_caught() {
    check_is_caught(Sabotage::OrderingRule, &["was sent before"]);
}

#[test]
fn a_deleted_product_left_on_sale_is_caught() {
    check_is_caught(Sabotage::Unlisting, &["in silence", "the receiver still has"]);
}

#[test]
fn a_moved_item_taken_back_by_its_former_seller_is_caught() {
    check_is_caught(Sabotage::Ownership, &["sellerId"]);
}

#[test]
fn numbering_that_skips_an_event_is_caught() {
    check_is_caught(Sabotage::Numbering, &["the feed", "the receiver"]);
}

#[test]
fn a_fall_in_steps_is_caught_without_the_settled_price() {
    check_is_caught(Sabotage::SettledPrice, &["steep price"]);
}

#[test]
fn a_unit_that_goes_to_two_baskets_is_caught() {
    check_is_caught(Sabotage::Reservations, &["units were reserved"]);
}
