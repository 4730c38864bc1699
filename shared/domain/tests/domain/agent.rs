use std::collections::BTreeSet;

use crawler_domain::{
    AgentStatus::{Active, Blocked, Suspended},
    RequestOutcome::{NotFound, OtherError, ServerTrouble, Success, TooManyRequests},
    *,
};
use proptest::{collection::vec, prelude::*};

use crate::fixtures::*;

const HEALTH_STEPS: [(RequestOutcome, i64); 5] =
    [(Success, 5), (TooManyRequests(None), -20), (ServerTrouble, -10), (OtherError, -5), (NotFound, 0)];

fn sealed(lifetime: i64) -> SealedToken {
    SealedToken { ciphertext: "sealed".to_owned(), issued_at: at(0), expires_at: at(lifetime) }
}

fn agent_with(health: i64) -> UserAgent {
    let mut agent = UserAgent::register(AgentId::FIRST, at(0));
    agent.catch_up(Some(Health::clamped(health)), at(0));
    agent.issue_token(sealed(2 * HOUR)).unwrap();
    agent
}

fn agent_in(status: AgentStatus) -> UserAgent {
    let mut agent = agent_with(100);
    match status {
        Active => {}
        Suspended => agent.suspend(secs(HOUR), at(0)).unwrap(),
        Blocked => agent.block(at(0)).unwrap(),
    }
    agent
}

#[track_caller]
fn check(action: impl Fn(&mut UserAgent) -> Result<(), IllegalTransition>, legal: &[(AgentStatus, AgentStatus)]) {
    check_transitions(AgentStatus::VARIANTS, agent_in, |agent: &UserAgent| agent.status, action, legal);
}

#[track_caller]
fn check_outcome(health: i64, outcome: RequestOutcome, expected: (u8, AgentStatus)) {
    let mut agent = agent_with(health);
    agent.record(outcome, secs(HOUR), at(0));
    assert_eq!((agent.health.get(), agent.status), expected);
    assert_eq!(agent.token.is_none(), outcome == TooManyRequests(None), "only a 429 discards the token");
}

#[test]
fn the_pool_has_50_different_user_agent_strings() {
    assert_eq!(AgentId::all().map(AgentId::user_agent).collect::<BTreeSet<_>>().len(), 50);
}

#[test]
fn an_agent_starts_active_healthy_and_without_a_token() {
    let agent = UserAgent::register(AgentId::FIRST, at(0));
    assert_eq!((agent.status, agent.health.get(), agent.usable_token(at(0))), (Active, 100, None));
    assert!(agent.availability().0 <= at(0));
}

#[test]
fn a_token_is_never_blank_and_always_fits_a_header() {
    let too_long = "a".repeat(8193);
    for (bearer, cookies) in [("", ""), ("  ", ""), ("a\r\nb", ""), ("a", "b\n"), ("토큰", ""), (too_long.as_str(), "")]
    {
        assert_eq!(Token::new(bearer, cookies).unwrap_err().field, "token");
    }
}

#[test]
fn a_token_does_not_appear_in_debug_output() {
    let token = Token::new("hunter2", "nid=hunter3").unwrap();
    assert_eq!((token.expose_bearer(), token.expose_cookies()), ("hunter2", "nid=hunter3"));
    assert!(!format!("{token:?}").contains("hunter"));
}

#[test]
fn a_token_is_replaced_shortly_before_it_expires() {
    for (lifetime, second, is_usable) in [(7200, 7100, true), (7200, 7190, false), (20, 10, true), (20, 20, false)] {
        let mut agent = agent_with(100);
        agent.issue_token(sealed(lifetime)).unwrap();
        assert_eq!(agent.usable_token(at(second)).is_some(), is_usable, "{second} s of {lifetime} s");
    }
}

#[test]
fn discarding_a_token_costs_nothing_else() {
    let mut agent = agent_with(80);
    agent.discard_token(at(1));
    assert_eq!((agent.usable_token(at(1)), agent.health.get(), agent.status), (None, 80, Active));
}

#[test]
fn only_an_active_agent_takes_a_token_or_is_suspended() {
    check(|agent| agent.issue_token(sealed(HOUR)), &[(Active, Active)]);
    check(|agent| agent.suspend(secs(HOUR), at(1)), &[(Active, Suspended)]);
}

#[test]
fn a_block_is_set_once_and_lifted_once() {
    check(|agent| agent.block(at(1)), &[(Active, Blocked), (Suspended, Blocked)]);
    check(|agent| agent.unblock(at(1)), &[(Blocked, Active)]);
}

#[test]
fn each_outcome_moves_the_health_within_0_to_100() {
    check_outcome(50, Success, (55, Active));
    check_outcome(50, ServerTrouble, (40, Active));
    check_outcome(50, OtherError, (45, Active));
    check_outcome(50, NotFound, (50, Active));
    check_outcome(98, Success, (100, Active));
    check_outcome(5, ServerTrouble, (0, Suspended));
}

#[test]
fn an_agent_under_30_is_suspended() {
    check_outcome(35, OtherError, (30, Active));
    check_outcome(34, OtherError, (29, Suspended));
}

#[test]
fn a_429_suspends_at_once_and_discards_the_token() {
    check_outcome(100, TooManyRequests(None), (80, Suspended));
}

#[test]
fn a_suspended_agent_returns_after_an_hour_at_health_70() {
    let mut agent = agent_in(Suspended);
    assert_eq!(agent.availability(), (at(HOUR), Health::clamped(70)));
    agent.catch_up(None, at(HOUR - 1));
    assert_eq!(agent.status, Suspended);
    agent.catch_up(None, at(HOUR));
    assert_eq!((agent.status, agent.health.get()), (Active, 70));
}

#[test]
fn neither_time_nor_an_outcome_lifts_a_block() {
    let mut agent = agent_in(Blocked);
    agent.record(TooManyRequests(None), secs(HOUR), at(1));
    agent.catch_up(Some(Health::FULL), at(365 * DAY));
    assert_eq!(agent.status, Blocked);
    assert!(agent.availability().0 > at(36_500 * DAY));
}

#[test]
fn blocking_and_unblocking_does_not_cut_a_suspension_short() {
    for (second, expected) in [(HOUR - 1, Suspended), (HOUR, Active)] {
        let mut agent = agent_in(Suspended);
        agent.block(at(1)).unwrap();
        agent.unblock(at(second)).unwrap();
        assert_eq!(agent.status, expected);
    }
}

#[test]
fn a_suspension_earned_by_a_request_in_flight_outlasts_a_block() {
    for (health, outcome) in [(100, TooManyRequests(None)), (30, ServerTrouble)] {
        let mut agent = agent_with(health);
        agent.block(at(0)).unwrap();
        agent.record(outcome, secs(HOUR), at(1));
        agent.unblock(at(2)).unwrap();
        assert_eq!(agent.status, Suspended, "{outcome:?}");
    }
}

#[test]
fn pool_statistics_count_statuses_and_summarise_health() {
    let stats = PoolStats::of(&[agent_with(40), agent_with(60), agent_in(Suspended), agent_in(Blocked)]);
    assert_eq!((stats.total, stats.available, stats.suspended, stats.blocked), (4, 2, 1, 1));
    assert_eq!((stats.available_rate, stats.average_health), (50.0, 75.0));
    assert_eq!((stats.lowest_health, stats.highest_health), (40, 100));
    let empty = PoolStats::of(&[]);
    assert_eq!((empty.available_rate, empty.average_health), (0.0, 0.0));
}

proptest! {
    #[test]
    fn any_history_follows_the_model(steps in vec((0usize..12, 0i64..30), 0..120)) {
        let mut agent = agent_with(50);
        let (mut now, mut health, mut is_blocked, mut back_at) = (0i64, 50i64, false, None::<i64>);
        for (step, minutes) in steps {
            now += minutes * MINUTE;
            agent.catch_up(None, at(now));
            if !is_blocked && back_at.is_some_and(|second| second <= now) {
                (health, back_at) = (70, None);
            }
            if step == 0 {
                assert_eq!(agent.block(at(now)).is_err(), is_blocked);
                is_blocked = true;
            } else if step < 3 {
                assert_eq!(agent.unblock(at(now)).is_ok(), is_blocked);
                is_blocked = false;
            }
            if !is_blocked && back_at.is_some_and(|second| second <= now) {
                (health, back_at) = (70, None);
            }
            if step >= 3 && !is_blocked && back_at.is_none() {
                let (outcome, change) = HEALTH_STEPS[step % 5];
                agent.record(outcome, secs(HOUR), at(now));
                health = (health + change).clamp(0, 100);
                back_at = (outcome == TooManyRequests(None) || health < 30).then_some(now + HOUR);
            }
            let status = match (is_blocked, back_at) {
                (true, _) => Blocked,
                (false, Some(_)) => Suspended,
                (false, None) => Active,
            };
            assert_eq!((agent.status, i64::from(agent.health.get())), (status, health));
        }
    }
}
