use crawler_domain::*;

use crate::fixtures::*;

fn refuse(destination: &mut DestinationHealth, products: &[u64]) {
    for &number in products {
        destination.refuse(item(number), "HTTP 500", at(0));
    }
}

fn down() -> DestinationHealth {
    let mut destination = DestinationHealth::default();
    destination.go_down("unreachable", minute_backoff(), at(0));
    destination
}

#[test]
fn it_is_in_doubt_after_refusing_five_different_products_and_down_if_no_other_is_taken() {
    for (products, is_down) in [([1, 2, 3, 4, 5], true), ([1, 2, 3, 4, 4], false), ([1; 5], false)] {
        let mut destination = DestinationHealth::default();
        refuse(&mut destination, &products);
        assert_eq!((destination.readiness(at(0)) == Readiness::InDoubt, destination.outage), (is_down, None));
        destination.confirm_doubt(minute_backoff(), at(0));
        assert_eq!(destination.outage.is_some(), is_down, "{products:?}");
        assert_eq!(destination.last_error.as_deref(), Some("HTTP 500"));
    }
}

#[test]
fn a_success_breaks_the_row_of_refusals() {
    let mut destination = DestinationHealth::default();
    refuse(&mut destination, &[1, 2, 3, 4]);
    destination.recover(at(0));
    refuse(&mut destination, &[5, 6, 7, 8]);
    assert_eq!(destination.readiness(at(0)), Readiness::Open);
}

#[test]
fn refusals_are_the_events_own_fault_for_less_than_a_retrys_wait_after_it_took_another() {
    let mut destination = DestinationHealth::default();
    destination.vouch(minute_backoff(), at(0));
    refuse(&mut destination, &[1, 2, 3, 4, 5, 6]);
    assert!(!destination.is_to_blame());
    (1..=5).for_each(|number| destination.refuse(item(number), "HTTP 500", at(48)));
    assert!(destination.is_to_blame());
}

#[test]
fn further_failures_do_not_restart_an_outage() {
    let mut destination = down();
    destination.go_down("still unreachable", minute_backoff(), at(30));
    assert_eq!(destination.outage, down().outage);
    assert_eq!(destination.outage.unwrap().since, at(0));
}

#[test]
fn one_entry_at_a_time_probes_on_the_backoff_but_at_most_five_minutes_apart() {
    let (mut destination, mut last) = (down(), at(0));
    for minutes in [1, 4, 16, 64, 256] {
        let next = destination.outage.unwrap().next_probe_at;
        if minutes < 5 {
            assert_within_a_fifth(next - last, minutes * MINUTE);
        } else {
            assert_eq!(next - last, secs(5 * MINUTE));
        }
        assert!(!destination.take_probe(minute_backoff(), next - secs(1)));
        assert!(destination.take_probe(minute_backoff(), next));
        assert!(!destination.take_probe(minute_backoff(), next));
        last = next;
    }
}

#[test]
fn recovery_ends_the_outage_but_not_an_admins_pause() {
    let mut destination = down();
    destination.pause();
    destination.recover(at(0));
    assert_eq!((destination.outage, destination.last_error.as_deref()), (None, None));
    assert!(destination.paused_by_admin);
    assert!(!destination.take_probe(minute_backoff(), at(DAY)));
}

#[test]
fn a_repeated_rotation_keeps_the_secret_in_use_until_its_overlap_ends_or_is_cut_short() {
    let sealed = |name: &str| Sealed(name.to_owned());
    let mut secrets = SigningSecrets { current: sealed("in use"), previous: Vec::new() };
    secrets.rotate(sealed("lost"), 24, at(0)).unwrap();
    secrets.rotate(sealed("new"), 24, at(60)).unwrap();
    assert_eq!(secrets.previous, [(sealed("in use"), at(DAY)), (sealed("lost"), at(DAY + 60))]);
    secrets.rotate(sealed("after a leak"), 0, at(120)).unwrap();
    secrets.drop_expired(at(120));
    assert_eq!(secrets.previous, []);
}
