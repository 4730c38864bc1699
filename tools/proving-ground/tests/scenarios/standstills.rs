//! When nothing can be read, the status says why.

use std::time::Duration;

use crawler_contract::{ProblemDetails, ProblemKind, WaitReason};
use crawler_domain::{AgentId, AgentStatus};
use crawler_simulator::Trouble;

use crate::shop::crawled_shop;

#[test]
fn a_marketplace_that_hangs_is_a_problem_until_it_answers() {
    crawled_shop(30, async |shop| {
        shop.trouble(usize::MAX, Trouble::Slow(Duration::from_secs(600)), |_| true);
        let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
        shop.invoke_relay(Duration::ZERO);
        tokio::time::sleep(Duration::from_secs(25)).await;
        let problem = shop.crawler.queries.status.get().await.unwrap().problems.remove(0);
        assert_eq!(problem.kind, ProblemKind::MarketplaceDown);
        assert!(problem.message.contains("no whole answer") && !problem.advice.contains("429"), "{problem:?}");
        shop.trouble(0, Trouble::Truncated, |_| false);
        shop.finish(run).await.unwrap();
        assert_eq!(shop.problems().await, []);
    });
}

#[test]
fn a_pause_for_an_outage_is_a_problem_from_its_start() {
    crawled_shop(30, async |shop| {
        shop.crawler.admin.runs.start(&shop.id).await.unwrap();
        shop.pass_minutes(1).await;
        shop.trouble(usize::MAX, Trouble::Status(500), |_| true);
        let status = async || shop.crawler.queries.status.get().await;
        shop.wait_until("the pool is paused", async || Ok(status().await?.pool_pause.is_some())).await.unwrap();
        assert_eq!(shop.problems().await, [ProblemKind::MarketplaceDown]);
    });
}

#[test]
fn with_every_agent_blocked_the_run_and_the_problem_say_so() {
    crawled_shop(1, async |shop| {
        for agent in AgentId::all() {
            shop.crawler.admin.switches.set_agent_status(agent, AgentStatus::Blocked).await.unwrap();
        }
        shop.crawler.admin.runs.start(&shop.id).await.unwrap();
        let status = shop.crawler.queries.status.get().await.unwrap();
        assert_eq!(status.waiting.unwrap().reason, WaitReason::Agents);
        assert_eq!(status.problems[0].details, Some(ProblemDetails::NoAgents { suspended: 0, blocked: 50 }));
        assert!(!status.problems[0].advice.contains("suspension"));
    });
}
