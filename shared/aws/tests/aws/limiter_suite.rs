//! One suite for both limiters.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use crawler_domain::{AgentId, Health, Meter, RequestClass, Reserve, Time, UrgentUse};
use crawler_engine::{Acquired, Ask, Grant, Limiter, Limits, Receipt};
use crawler_local::LocalLimiter;

use crate::redis_server::{RedisServer, limiter_at};

pub(crate) const LIMITS: Limits = Limits {
    agent_per_hour: 3,
    agent_per_second: 1.0,
    pool_per_second: 1e6,
    lease: TimeDelta::seconds(25),
    crawl_delay: TimeDelta::zero(),
    reserve: Reserve::NONE,
};
pub(crate) const ROUTINE: Ask = Ask { class: RequestClass::Routine, only: None, crawl_delay: TimeDelta::zero() };
pub(crate) const SENT: Receipt =
    Receipt { sent: true, health: Health::FULL, barred_until: Time::UNIX_EPOCH, token_until: None };
const FIRST: Option<AgentId> = Some(AgentId::FIRST);

fn at(millis: i64) -> Time {
    Time::from_timestamp_millis(1_767_571_200_123 + millis).unwrap()
}

struct Subject<'a>(&'a dyn Limiter);

impl Subject<'_> {
    async fn load(&self) {
        self.0.load(&[Meter::UNUSED; 50], at(0), at(0)).await.unwrap();
    }

    async fn grant(&self, only: Option<AgentId>, millis: i64) -> Grant {
        match self.0.acquire(Ask { only, ..ROUTINE }, at(millis)).await.unwrap() {
            Acquired::Granted(grant) => grant,
            other => panic!("no grant at {millis} ms: {other:?}"),
        }
    }

    async fn send(&self, only: Option<AgentId>, millis: i64) -> u8 {
        let grant = self.grant(only, millis).await;
        self.0.release(grant, SENT, at(millis)).await.unwrap();
        grant.agent.get()
    }

    async fn assert_waits(&self, only: Option<AgentId>, millis: i64, wait: i64) {
        assert_eq!(
            self.0.acquire(Ask { only, ..ROUTINE }, at(millis)).await.unwrap(),
            Acquired::Wait(TimeDelta::milliseconds(wait))
        );
    }

    /// Says whether it was granted.
    async fn try_send(&self, class: RequestClass, millis: i64) -> bool {
        let Acquired::Granted(grant) = self.0.acquire(Ask { class, ..ROUTINE }, at(millis)).await.unwrap() else {
            return false;
        };
        self.0.release(grant, SENT, at(millis)).await.unwrap();
        true
    }

    /// Sends a request a second, from `second` on, until one is refused.
    async fn flood(&self, class: RequestClass, second: i64) -> i64 {
        let mut sent = 0;
        while self.try_send(class, (second + sent) * 1_000).await {
            sent += 1;
        }
        sent
    }

    async fn first_meter(&self, millis: i64) -> Meter {
        self.0.meters(at(millis)).await.unwrap().unwrap()[0]
    }
}

async fn nothing_is_granted_before_loading(limiter: Subject<'_>) {
    assert_eq!(limiter.0.acquire(ROUTINE, at(0)).await.unwrap(), Acquired::Unloaded);
    assert_eq!(limiter.0.meters(at(0)).await.unwrap(), None);
}

async fn an_agent_waits_a_second_after_its_request_ends(limiter: Subject<'_>) {
    limiter.load().await;
    let grant = limiter.grant(FIRST, 0).await;
    limiter.0.release(grant, SENT, at(400)).await.unwrap();
    limiter.assert_waits(FIRST, 1_399, 1).await;
    limiter.send(FIRST, 1_400).await;
}

async fn the_hour_slides(limiter: Subject<'_>) {
    limiter.load().await;
    for millis in [0, 600_000, 1_200_000] {
        limiter.send(FIRST, millis).await;
    }
    limiter.assert_waits(FIRST, 3_599_999, 1).await;
    limiter.send(FIRST, 3_600_000).await;
    limiter.assert_waits(FIRST, 3_700_000, 500_000).await;
    let expected = Meter { used_in_hour: 3, requests_ever: 4, last_used_at: Some(at(3_600_000)), ..Meter::UNUSED };
    assert_eq!(limiter.first_meter(3_700_000).await, expected);
}

async fn the_pool_bursts_one_second_and_counts_each_request_of_an_instant(limiter: Subject<'_>) {
    limiter.load().await;
    assert_eq!([limiter.send(None, 10_000).await, limiter.send(None, 10_000).await], [1, 2]);
    limiter.assert_waits(None, 10_000, 500).await;
    limiter.send(None, 10_500).await;
    limiter.assert_waits(None, 10_600, 400).await;
}

async fn a_pool_slower_than_one_a_second_still_moves(limiter: Subject<'_>) {
    limiter.load().await;
    limiter.send(None, 0).await;
    limiter.assert_waits(None, 0, 4_000).await;
    limiter.send(None, 4_000).await;
}

async fn a_crawl_delay_spaces_the_pools_requests_and_allows_no_burst(limiter: Subject<'_>) {
    limiter.load().await;
    let acquire = async |millis| {
        limiter.0.acquire(Ask { crawl_delay: TimeDelta::seconds(7), ..ROUTINE }, at(millis)).await.unwrap()
    };
    assert!(matches!(acquire(60_000).await, Acquired::Granted(_)));
    assert_eq!(acquire(61_000).await, Acquired::Wait(TimeDelta::seconds(6)));
    assert!(matches!(acquire(67_000).await, Acquired::Granted(_)));
}

async fn the_healthiest_goes_first_then_the_least_recently_used(limiter: Subject<'_>) {
    limiter.load().await;
    let grant = limiter.grant(None, 0).await;
    limiter.0.release(grant, Receipt { health: Health::RECOVERED, ..SENT }, at(0)).await.unwrap();
    for (turn, expected) in (1..).zip((2..=50).chain(2..=4)) {
        assert_eq!(limiter.send(None, turn * 2_000).await, expected);
    }
    assert_eq!(limiter.grant(FIRST, 200_000).await.health, Health::RECOVERED);
}

async fn an_agent_that_holds_a_token_goes_before_its_equals(limiter: Subject<'_>) {
    limiter.load().await;
    let grant = limiter.grant(None, 0).await;
    limiter.0.release(grant, Receipt { token_until: Some(at(5_000)), ..SENT }, at(0)).await.unwrap();
    assert_eq!(
        [limiter.send(None, 500).await, limiter.send(None, 2_000).await, limiter.send(None, 6_000).await],
        [2, 1, 3]
    );
}

async fn the_reserve_goes_to_refreshes_listings_and_checks(limiter: Subject<'_>) {
    limiter.load().await;
    assert_eq!(limiter.flood(RequestClass::Routine, 0).await, 110);
    limiter.assert_waits(None, 200_000, 3_400_000).await;
    assert_eq!(limiter.flood(RequestClass::Refresh, 200).await, 10);
    assert_eq!(limiter.flood(RequestClass::Listing, 300).await, 10);
    assert_eq!(limiter.flood(RequestClass::Check, 400).await, 20);
    assert_eq!(
        limiter.0.urgent_use(at(500_000)).await.unwrap(),
        UrgentUse { requests: [20, 10, 10], oldest_at: Some(at(0)) }
    );
}

async fn a_flood_of_checks_leaves_some_of_the_hour_to_each_other_class(limiter: Subject<'_>) {
    limiter.load().await;
    assert_eq!(limiter.flood(RequestClass::Check, 0).await, 102);
    assert_eq!(limiter.flood(RequestClass::Listing, 200).await, 5);
    assert_eq!(limiter.flood(RequestClass::Refresh, 300).await, 5);
    assert_eq!(limiter.flood(RequestClass::Routine, 400).await, 38);
}

async fn a_check_starts_at_once_and_goes_first_but_not_for_ever(limiter: Subject<'_>) {
    limiter.load().await;
    assert!(limiter.try_send(RequestClass::Routine, 0).await);
    assert!(!limiter.try_send(RequestClass::Routine, 0).await);
    let mut order = String::new();
    for millis in (0..5_000).step_by(100) {
        for (class, mark) in [(RequestClass::Check, 'c'), (RequestClass::Routine, 'r')] {
            if limiter.try_send(class, millis).await {
                order.push(mark);
            }
        }
    }
    assert_eq!(order, "ccccrccccr");
}

async fn an_agent_is_lent_to_one_request_at_a_time(limiter: Subject<'_>) {
    limiter.load().await;
    let mut lent = BTreeSet::new();
    for _ in 0..50 {
        assert!(lent.insert(limiter.grant(None, 0).await.agent));
    }
    limiter.assert_waits(None, 1_000, 25_000).await;
}

async fn a_grant_that_never_comes_back_counts_and_its_late_receipt_frees_nobody(limiter: Subject<'_>) {
    limiter.load().await;
    let abandoned = limiter.grant(FIRST, 0).await;
    limiter.grant(FIRST, 26_000).await;
    limiter.0.release(abandoned, Receipt { sent: false, ..SENT }, at(27_000)).await.unwrap();
    limiter.assert_waits(FIRST, 30_000, 22_000).await;
    assert_eq!(limiter.first_meter(30_000).await.used_in_hour, 2);
}

async fn an_unused_grant_goes_back_into_the_hour(limiter: Subject<'_>) {
    limiter.load().await;
    for millis in 0..5 {
        let grant = limiter.grant(FIRST, millis).await;
        limiter.0.release(grant, Receipt { sent: false, ..SENT }, at(millis)).await.unwrap();
    }
    assert_eq!(limiter.first_meter(5).await, Meter::UNUSED);
}

async fn a_bar_holds_until_it_ends_or_is_lifted(limiter: Subject<'_>) {
    limiter.load().await;
    let grant = limiter.grant(FIRST, 0).await;
    limiter.0.bar(AgentId::FIRST, at(60_000), Health::FULL).await.unwrap();
    limiter.0.release(grant, SENT, at(0)).await.unwrap();
    limiter.assert_waits(FIRST, 5_000, 55_000).await;
    limiter.0.bar(AgentId::FIRST, Time::UNIX_EPOCH, Health::RECOVERED).await.unwrap();
    assert_eq!(limiter.grant(FIRST, 5_000).await.health, Health::RECOVERED);
}

async fn what_is_loaded_counts_for_an_hour_and_is_loaded_once(limiter: Subject<'_>) {
    limiter
        .0
        .load(&[Meter { used_in_hour: 2, requests_ever: 9, ..Meter::UNUSED }; 50], at(26_000), at(0))
        .await
        .unwrap();
    limiter.load().await;
    limiter.assert_waits(None, 0, 26_000).await;
    limiter.send(FIRST, 26_000).await;
    limiter.assert_waits(FIRST, 30_000, 3_570_000).await;
    limiter.send(FIRST, 3_600_000).await;
    assert_eq!(limiter.first_meter(3_600_000).await.requests_ever, 11);
}

macro_rules! suite {
    ($($case:ident $(at $pool_per_second:literal)? $(reserving $share:literal)?),+ $(,)?) => {
        $(mod $case {
            use super::*;

            const CASE_LIMITS: Limits = Limits {
                pool_per_second: [$($pool_per_second,)? LIMITS.pool_per_second][0],
                reserve: Reserve::of_share([$($share,)? 0.0][0]),
                ..LIMITS
            };

            #[tokio::test]
            async fn in_process() {
                $case(Subject(&LocalLimiter::in_memory(CASE_LIMITS))).await;
            }

            #[tokio::test]
            async fn on_redis() {
                let server = RedisServer::plain();
                $case(Subject(&limiter_at(&server.url, false, CASE_LIMITS))).await;
            }

            pub(super) async fn on_cluster(url: &str) {
                $case(Subject(&limiter_at(url, true, CASE_LIMITS))).await;
            }
        })+

        async fn every_case_on_cluster(url: &str, empty_it: impl Fn()) {
            $(empty_it();
            $case::on_cluster(url).await;)+
        }
    };
}

suite!(
    nothing_is_granted_before_loading,
    an_agent_waits_a_second_after_its_request_ends,
    the_hour_slides,
    the_pool_bursts_one_second_and_counts_each_request_of_an_instant at 2.0,
    a_pool_slower_than_one_a_second_still_moves at 0.25,
    a_crawl_delay_spaces_the_pools_requests_and_allows_no_burst at 2.0,
    the_healthiest_goes_first_then_the_least_recently_used,
    an_agent_that_holds_a_token_goes_before_its_equals,
    the_reserve_goes_to_refreshes_listings_and_checks reserving 0.265,
    a_flood_of_checks_leaves_some_of_the_hour_to_each_other_class reserving 0.265,
    a_check_starts_at_once_and_goes_first_but_not_for_ever at 2.0 reserving 0.1,
    an_agent_is_lent_to_one_request_at_a_time,
    a_grant_that_never_comes_back_counts_and_its_late_receipt_frees_nobody,
    an_unused_grant_goes_back_into_the_hour,
    a_bar_holds_until_it_ends_or_is_lifted,
    what_is_loaded_counts_for_an_hour_and_is_loaded_once,
);

/// The certificate is trusted through `SSL_CERT_FILE`, which only a child process can safely be given.
#[tokio::test]
async fn the_suite_passes_over_tls_in_cluster_mode() {
    const URL: &str = "LIMITER_SUITE_URL";
    if let Ok(url) = std::env::var(URL) {
        let flush = || redis::cmd("FLUSHALL").exec(&mut redis::Client::open(url.as_str()).unwrap()).unwrap();
        crawler_marketplace::install_tls_provider();
        return every_case_on_cluster(&url, flush).await;
    }
    let server = RedisServer::tls_cluster();
    let untrusting = limiter_at(&server.url, true, LIMITS);
    assert!(untrusting.meters(at(0)).await.is_err(), "an unknown certificate was accepted");
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child
        .arg("the_suite_passes_over_tls_in_cluster_mode")
        .env(URL, &server.url)
        .env("SSL_CERT_FILE", server.folder.path().join("cert.pem"));
    let output = child.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    assert_eq!(server.command("EXISTS {pool}:rate_limit:user_agent:1").trim(), "1");
}

#[tokio::test]
async fn redis_grants_nothing_while_it_is_down_or_has_come_back_empty() {
    let server = RedisServer::plain();
    let (port, redis) = (server.port(), limiter_at(&server.url, false, LIMITS));
    Subject(&redis).load().await;
    server.command("SCRIPT FLUSH");
    Subject(&redis).send(None, 0).await;
    drop(server);
    assert!(redis.acquire(ROUTINE, at(0)).await.is_err());
    let _server = RedisServer::plain_on(port);
    assert_eq!(redis.acquire(ROUTINE, at(0)).await.unwrap(), Acquired::Unloaded);
}

#[tokio::test]
async fn a_connection_that_died_in_silence_while_idle_is_replaced_before_a_call_waits_on_it() {
    let redis = RedisServer::plain();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let limiter = limiter_at(&format!("redis://{}", listener.local_addr().unwrap()), false, LIMITS);
    let forward = async |socket: &mut tokio::net::TcpStream| {
        let mut server = tokio::net::TcpStream::connect(("127.0.0.1", redis.port())).await.unwrap();
        tokio::io::copy_bidirectional(socket, &mut server).await.unwrap();
        panic!("the connection was closed")
    };
    let subject = Subject(&limiter);
    let mut first = None;
    tokio::select! {
        () = subject.load() => {}
        () = async { forward(first.insert(listener.accept().await.unwrap().0)).await } => {}
    }
    tokio::time::sleep(std::time::Duration::from_millis(5_100)).await;

    tokio::select! {
        _ = subject.send(None, 0) => {}
        () = async { forward(&mut listener.accept().await.unwrap().0).await } => {}
    }
    let mut unanswered = String::new();
    tokio::io::AsyncReadExt::read_to_string(&mut first.unwrap(), &mut unanswered).await.unwrap();
    assert_eq!(unanswered.split_whitespace().last(), Some("PING"));
}
