use std::{collections::BTreeMap, time::Duration};

use chrono::{TimeDelta, Utc};

use crawler_domain::{AgentId, Meter, Time};
use crawler_engine::{Acquired, Limiter, Limits};

use crate::{
    limiter_suite::{LIMITS, ROUTINE, SENT},
    redis_server::{RedisServer, limiter_at},
};

const RACE: Limits = Limits { agent_per_hour: 12, agent_per_second: 20.0, pool_per_second: 200.0, ..LIMITS };

/// Takes grants until the hour is spent. Returns each one's agent, when it was asked for, and when it was held.
async fn client(url: String) -> Vec<(AgentId, Time, Time, Time)> {
    let (limiter, mut held) = (limiter_at(&url, false, RACE), Vec::new());
    loop {
        let asked_at = Utc::now();
        match limiter.acquire(ROUTINE, asked_at).await.unwrap() {
            Acquired::Granted(grant) => {
                let from = Utc::now();
                tokio::time::sleep(Duration::from_millis(fastrand::u64(1..20))).await;
                let until = Utc::now();
                limiter.release(grant, SENT, until).await.unwrap();
                held.push((grant.agent, asked_at, from, until));
            }
            Acquired::Wait(wait) if wait > TimeDelta::minutes(30) => return held,
            _ => tokio::time::sleep(Duration::from_millis(20)).await,
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn thirty_two_racing_clients_exceed_no_limit_and_share_no_agent() {
    let server = RedisServer::plain();
    let loader = limiter_at(&server.url, false, RACE);
    loader.load(&[Meter::UNUSED; 50], Utc::now(), Utc::now()).await.unwrap();
    let clients = (0..32).map(|_| tokio::spawn(client(server.url.clone())));
    let mut grants: Vec<_> = futures::future::try_join_all(clients).await.unwrap().concat();
    grants.sort_by_key(|&(_, asked_at, ..)| asked_at);

    assert_eq!(grants.len(), 50 * 12);
    for (place, &(_, asked_at, ..)) in grants.iter().enumerate() {
        let seconds = (asked_at - grants[0].1).as_seconds_f64();
        assert!(place as f64 <= 200.0 * (1.0 + seconds), "{place} grants in {seconds} s");
    }
    let mut by_agent = BTreeMap::<_, Vec<_>>::new();
    grants.into_iter().for_each(|(agent, _, from, until)| by_agent.entry(agent).or_default().push((from, until)));
    for spans in by_agent.values() {
        assert_eq!(spans.len(), 12);
        assert!(spans.windows(2).all(|pair| pair[1].0 - pair[0].1 >= TimeDelta::milliseconds(49)));
    }
}
