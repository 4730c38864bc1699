use std::time::Duration;

use chrono::TimeDelta;
use crawler_contract::ProblemKind;
use crawler_domain::{AgentStatus, RunStatus, TaskStatus};
use crawler_simulator::{Route, Trouble};

use crate::shop::{Shop, crawled_shop, is_detail, is_listing, new_shop, shop_with};

/// Seconds from the first answer with `status` to the next request that was not already on its way.
fn silence_after(shop: &Shop, status: u16) -> i64 {
    let log = &shop.market().log;
    let refused_at = log.iter().find(|request| request.status == status).unwrap().at;
    log.iter().map(|request| (request.at - refused_at).num_seconds()).find(|&seconds| seconds >= 1).unwrap()
}

async fn suspended_agents(shop: &Shop) -> usize {
    shop.crawler
        .queries
        .agents
        .reports()
        .await
        .unwrap()
        .iter()
        .filter(|report| report.agent.status == AgentStatus::Suspended)
        .count()
}

#[test]
fn a_token_that_expires_early_is_replaced_at_no_cost() {
    crawled_shop(30, async |shop| {
        shop.market().expire_tokens();
        let report = shop.run().await;
        assert!(shop.market().log.iter().any(|request| request.status == 400));
        assert_eq!((report.tally.failed, shop.attempts_spent(&report).await), (0, 0));
        assert!(
            shop.crawler.queries.agents.reports().await.unwrap().iter().all(|report| report.agent.health.get() == 100)
        );
    });
}

#[test]
fn a_refusal_of_a_token_just_issued_is_a_failed_attempt() {
    new_shop(1, async |shop| {
        shop.trouble(99, Trouble::Status(401), is_detail);
        let report = shop.run().await;
        assert_eq!(
            shop.tasks(&report, Some(TaskStatus::Failed)).await[0].error.as_deref(),
            Some("a product's page: HTTP 401")
        );
    });
}

#[test]
fn a_429_stops_the_pool_for_as_long_as_it_says_and_costs_no_attempt() {
    for form in ["seconds", "date", "silent"] {
        crawled_shop(20, async |shop| {
            let mut is_first = true;
            shop.market().make_trouble(move |route, now| {
                (is_detail(route) && std::mem::take(&mut is_first)).then(|| match form {
                    "seconds" => Trouble::RetryAfterSeconds(600),
                    "date" => Trouble::RetryAfterDate(now + TimeDelta::seconds(601)),
                    _ => Trouble::Status(429),
                })
            });
            let report = shop.run().await;
            let asked = if form == "silent" { 60 } else { 600 };
            assert!((asked..asked + 70).contains(&silence_after(shop, 429)), "{form}");
            assert_eq!(
                (report.tally.failed, shop.attempts_spent(&report).await, suspended_agents(shop).await),
                (0, 0, 1)
            );
        });
    }
}

#[test]
fn a_suspended_agent_rests_for_an_hour_and_returns_at_health_70() {
    crawled_shop(3, async |shop| {
        shop.trouble(1, Trouble::Status(429), is_detail);
        shop.news().await;
        shop.pass_minutes(50).await;
        assert_eq!(suspended_agents(shop).await, 1);
        shop.pass_minutes(10).await;
        let lowest =
            shop.crawler.queries.agents.reports().await.unwrap().iter().map(|report| report.agent.health.get()).min();
        assert_eq!((suspended_agents(shop).await, lowest), (0, Some(70)));
    });
}

#[test]
fn a_403_stops_the_pool_and_costs_an_attempt() {
    crawled_shop(20, async |shop| {
        shop.trouble(1, Trouble::Status(403), is_detail);
        let report = shop.run().await;
        assert!(silence_after(shop, 403) >= 60);
        assert_eq!((report.tally.failed, shop.attempts_spent(&report).await, suspended_agents(shop).await), (0, 1, 0));
    });
}

#[test]
fn an_outage_of_hours_uses_up_neither_the_backlog_nor_the_budget() {
    crawled_shop(40, async |shop| {
        let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
        shop.pass_minutes(1).await;
        shop.trouble(usize::MAX, Trouble::Status(503), |_| true);
        shop.pass_minutes(6 * 60).await;
        assert!(shop.requests(|_| true) < 40, "{} requests", shop.requests(|_| true));
        assert_eq!(shop.problems().await, [ProblemKind::LongPause]);

        shop.market().calm_down();
        let report = shop.finish(run).await.unwrap();
        assert_eq!((report.run.status, report.tally.failed, shop.problems().await), (RunStatus::Completed, 0, vec![]));
    });
}

#[test]
fn a_run_whose_product_tasks_all_fail_is_failed() {
    crawled_shop(2, async |shop| {
        shop.trouble(99, Trouble::Body("{}".into()), |route| {
            matches!(route, Route::Detail { .. } | Route::Options { .. })
        });
        let report = shop.run().await;
        assert_eq!((report.run.error.as_deref(), shop.requests(is_detail)), (Some("all 4 product tasks failed"), 6));
    });
}

#[test]
fn slow_huge_and_misdirected_answers_are_failed_attempts() {
    let troubles = [
        (Trouble::Slow(Duration::from_secs(3600)), "no whole answer came"),
        (Trouble::Body(" ".repeat(11 << 20)), "larger than 10 MB"),
        (Trouble::Redirect("https://elsewhere.example/".into()), "redirects away"),
        (Trouble::Redirect("/login".into()), "HTTP 404"),
    ];
    for (trouble, cause) in troubles {
        crawled_shop(1, async |shop| {
            shop.trouble(3, trouble, is_detail);
            let failed = shop.tasks(&shop.run().await, Some(TaskStatus::Failed)).await;
            assert!(failed[0].error.as_ref().unwrap().contains(cause), "{:?}", failed[0].error);
            assert_eq!(shop.events(), []);
        });
    }
}

#[test]
fn an_answer_slower_than_the_lease_still_counts() {
    shop_with(&[("CRAWLER_LEASE_SECONDS", "4")], 1, async |shop| {
        shop.trouble(9, Trouble::Slow(Duration::from_secs(15)), is_detail);
        (0..200).for_each(|second| shop.invoke_relay(Duration::from_secs(second)));
        assert_eq!((shop.news().await.len(), shop.requests(is_detail)), (1, 1));
    });
}

#[test]
fn a_refusal_of_every_token_ends_the_task_however_slow_the_limits() {
    for slow in ["CRAWLER_AGENT_PER_SECOND", "CRAWLER_POOL_PER_SECOND"] {
        shop_with(&[(slow, "0.2")], 1, async |shop| {
            shop.trouble(usize::MAX, Trouble::Status(401), Route::is_data);
            assert_eq!(shop.run().await.run.status, RunStatus::Failed);
            assert!(shop.requests(|_| true) < 12, "{} requests", shop.requests(|_| true));
        });
    }
}

#[test]
fn a_maintenance_page_does_not_end_a_pause() {
    crawled_shop(20, async |shop| {
        shop.trouble(1, Trouble::RetryAfterSeconds(300), is_detail);
        let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
        shop.pass_minutes(3).await;
        shop.trouble(usize::MAX, Trouble::Body("<html>점검 중</html>".into()), Route::is_data);
        shop.pass_minutes(60).await;
        shop.market().calm_down();
        let report = shop.finish(run).await.unwrap();
        assert_eq!((report.tally.failed, shop.attempts_spent(&report).await), (0, 0));
    });
}

#[test]
fn a_503_with_retry_after_is_waited_out_and_costs_nothing() {
    crawled_shop(5, async |shop| {
        shop.trouble(1, Trouble::Maintenance(90), is_listing);
        let report = shop.run().await;
        assert!(silence_after(shop, 503) >= 90);
        let cost = (shop.attempts_spent(&report).await, suspended_agents(shop).await);
        assert_eq!((report.run.status, cost), (RunStatus::Completed, (0, 0)));
    });
}

#[test]
fn a_challenge_page_pauses_the_pool_and_fails_no_task() {
    crawled_shop(40, async |shop| {
        let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
        shop.pass_minutes(1).await;
        shop.trouble(usize::MAX, Trouble::Body("<html><title>보안 확인</title></html>".to_owned()), |_| true);
        shop.pass_minutes(20).await;
        assert!(shop.crawler.queries.status.get().await.unwrap().pool_pause.is_some());
        shop.market().calm_down();
        assert_eq!((shop.finish(run).await.unwrap().tally.failed, shop.events()), (0, vec![]));
    });
}
