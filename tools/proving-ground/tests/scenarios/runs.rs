use chrono::TimeDelta;
use crawler_contract::ProblemKind;
use crawler_domain::{AgentId, AgentStatus, Interval, RunStatus, Schedule, ScheduleStatus, SellerStatus, TaskStatus};
use crawler_engine::{Firing, SellerChanges};
use crawler_simulator::{Route, Trouble};

use crate::shop::{crawled_shop, is_detail, new_shop, outline, shop_with};

#[test]
fn fifty_sellers_due_at_once_all_advance_within_the_limits() {
    new_shop(400, async |shop| {
        let mut runs = vec![shop.crawler.admin.runs.start(&shop.id).await.unwrap().id];
        for number in 1..50 {
            let name = format!("seller{number}");
            shop.market().catalogue.add(&name, 6);
            let seller = shop.register(&name, &SellerChanges::default(), false).await.unwrap();
            runs.push(shop.crawler.admin.runs.start(&seller).await.unwrap().id);
        }
        // A turn is a batch, so one round of all fifty is about 600 requests.
        shop.pass_minutes(7).await;
        let completed: Vec<_> = shop
            .crawler
            .queries
            .runs
            .reports(&runs)
            .await
            .unwrap()
            .iter()
            .map(|report| report.tally.completed)
            .collect();
        assert!(completed.iter().all(|&tasks| tasks > 1), "{completed:?}");
        shop.pass_minutes(3).await;
        let open: Vec<_> = shop
            .crawler
            .queries
            .runs
            .reports(&runs)
            .await
            .unwrap()
            .into_iter()
            .filter(|report| report.run.is_open())
            .collect();
        assert!(
            matches!(&open[..], [large] if large.run.seller_id == shop.id),
            "the large seller starves no small one"
        );
    });
}

#[test]
fn a_backlog_waits_for_the_next_hour_at_no_cost() {
    shop_with(&[("CRAWLER_AGENT_PER_HOUR", "3")], 100, async |shop| {
        let report = shop.run().await;
        assert!(report.run.completed_at.unwrap() - report.run.started_at > TimeDelta::hours(1));
        assert_eq!((shop.attempts_spent(&report).await, shop.events().len()), (0, 100));
    });
}

#[test]
fn a_refresh_and_a_changed_product_go_ahead_of_the_backlog() {
    crawled_shop(150, async |shop| {
        shop.edit(148, |item| (item.price, item.description) = (item.price + 1, "changed".into()));
        shop.edit(149, |item| item.description = "refreshed".into());
        let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
        shop.crawler.admin.runs.refresh_product(shop.item(149)).await.unwrap();
        shop.pass_minutes(3).await;
        assert!(shop.crawler.queries.runs.report(run).await.unwrap().tally.unfinished() > 0);
        let mut news =
            shop.events().iter().map(|event| (event.data.product.item_no, event.data.version)).collect::<Vec<_>>();
        news.sort_unstable();
        assert_eq!(news, [(shop.items[148], 2), (shop.items[148], 3), (shop.items[149], 2)]);
    });
}

#[test]
fn a_cancelled_run_sends_no_more_requests_and_counts_every_task() {
    new_shop(150, async |shop| {
        let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
        shop.pass_minutes(2).await;
        shop.crawler.admin.runs.cancel(run).await.unwrap();
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        let sent = shop.requests(|_| true);
        shop.come_to_rest().await.unwrap();
        let report = shop.crawler.queries.runs.report(run).await.unwrap();
        assert_eq!(
            (report.run.status, report.tally.unfinished(), shop.requests(|_| true)),
            (RunStatus::Failed, 0, sent)
        );
        assert_eq!(shop.problems().await, []);
    });
}

#[test]
fn deactivating_a_seller_cancels_its_run() {
    new_shop(5, async |shop| {
        let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
        shop.change(SellerChanges { status: Some(SellerStatus::Inactive), ..SellerChanges::default() }).await;
        shop.come_to_rest().await.unwrap();
        assert_eq!(
            (shop.crawler.queries.runs.report(run).await.unwrap().run.status, shop.requests(|_| true)),
            (RunStatus::Failed, 0)
        );
    });
}

#[test]
fn an_admin_can_retry_a_failed_task_only_while_its_run_is_open() {
    new_shop(400, async |shop| {
        let first = shop.items[0];
        shop.trouble(3, Trouble::Status(500), move |route| *route == Route::Detail { item: first });
        let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
        shop.wait_until("a task fails", async || Ok(shop.crawler.queries.runs.report(run).await?.tally.failed == 1))
            .await
            .unwrap();
        let failed =
            shop.tasks(&shop.crawler.queries.runs.report(run).await.unwrap(), Some(TaskStatus::Failed)).await.remove(0);
        shop.crawler.admin.runs.retry_task(failed.id).await.unwrap();
        let tally = shop.finish(run).await.unwrap().tally;
        assert_eq!((tally.completed, tally.failed, shop.events().len()), (801, 0, 400));
        assert!(shop.crawler.admin.runs.retry_task(failed.id).await.is_err());
    });
}

#[test]
fn each_firing_starts_at_most_one_run() {
    new_shop(2, async |shop| {
        let (crawler, id) = (&shop.crawler, &shop.id);
        assert_eq!(crawler.relay.scheduler.starter.fire(id, crawler.now()).await.unwrap(), Firing::Ignored);
        crawler.admin.sellers.create_schedule(id).await.unwrap();
        assert_eq!(crawler.relay.scheduler.starter.fire(id, crawler.now()).await.unwrap(), Firing::Ignored);
        shop.pass_minutes(11).await;
        assert_eq!(outline(&shop.events()).len(), 2);

        let fired_at = crawler.now();
        let Firing::Started(run) = crawler.relay.scheduler.starter.fire(id, fired_at).await.unwrap() else {
            panic!("no run started")
        };
        assert_eq!(crawler.relay.scheduler.starter.fire(id, crawler.now()).await.unwrap(), Firing::Skipped(run));
        assert_eq!(shop.finish(run).await.unwrap().run.skipped_firings, 1);
        assert_eq!(crawler.relay.scheduler.starter.fire(id, fired_at).await.unwrap(), Firing::Repeated);
    });
}

#[test]
fn a_rule_follows_its_schedule() {
    new_shop(0, async |shop| {
        let rule = async || {
            shop.pass_minutes(1).await;
            shop.rules().remove("mustit-crawler-shop")
        };
        shop.crawler.admin.sellers.create_schedule(&shop.id).await.unwrap();
        assert_eq!(rule().await.as_deref(), Some("rate(1 day)"));
        shop.change(SellerChanges { interval: Interval::of_days(3).ok(), ..SellerChanges::default() }).await;
        assert_eq!(rule().await.as_deref(), Some("rate(3 days)"));
        shop.crawler.admin.sellers.set_schedule_status(&shop.id, ScheduleStatus::Inactive).await.unwrap();
        assert_eq!(rule().await, None);
    });
}

#[test]
fn a_schedule_whose_rule_cannot_be_made_fails_with_the_cause_and_can_be_activated_again() {
    new_shop(1, async |shop| {
        shop.set_rule_quota(Some(0));
        shop.crawler.admin.sellers.create_schedule(&shop.id).await.unwrap();
        shop.pass_minutes(1).await;
        let schedule = shop.crawler.store().get::<Schedule>(&shop.id).await.unwrap().unwrap();
        assert!(schedule.error.as_ref().unwrap().contains("quota"));
        assert_eq!(shop.problems().await, [ProblemKind::FailedSchedule]);

        shop.set_rule_quota(None);
        shop.crawler.admin.sellers.set_schedule_status(&shop.id, ScheduleStatus::Active).await.unwrap();
        shop.pass_minutes(1).await;
        assert_eq!((shop.rules().len(), shop.problems().await), (1, vec![]));
    });
}

#[test]
fn a_silent_relay_and_an_unread_seller_are_problems() {
    new_shop(1, async |shop| {
        shop.crawler.admin.sellers.create_schedule(&shop.id).await.unwrap();
        shop.come_to_rest().await.unwrap();
        tokio::time::sleep(std::time::Duration::from_secs(2 * 86_400 + 60)).await;
        assert_eq!(shop.problems().await, [ProblemKind::SilentRelay, ProblemKind::StaleSeller]);
        shop.news().await;
        assert_eq!(shop.problems().await, []);
    });
}

#[test]
fn the_stop_button_and_a_block_keep_requests_from_leaving() {
    new_shop(3, async |shop| {
        shop.crawler.admin.switches.set_paused(Some(true), None).await.unwrap();
        shop.crawler.admin.runs.start(&shop.id).await.unwrap();
        for agent in AgentId::all() {
            shop.crawler.admin.switches.set_agent_status(agent, AgentStatus::Blocked).await.unwrap();
        }
        assert_eq!(shop.problems().await, [ProblemKind::NoAgents]);
        shop.crawler.admin.switches.set_agent_status(AgentId::FIRST, AgentStatus::Active).await.unwrap();
        shop.pass_minutes(5).await;
        assert_eq!(shop.requests(|_| true), 0);

        shop.crawler.admin.switches.set_paused(Some(false), None).await.unwrap();
        assert_eq!((shop.news().await.len(), shop.requests(is_detail)), (3, 3));
        assert!(shop.market().log.iter().all(|request| request.agent == AgentId::FIRST.user_agent()));
    });
}
