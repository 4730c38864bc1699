//! One fault of the platform at a time. The fault simulation mixes them.

use std::time::Duration;

use crawler_domain::{RunStatus, TaskId, TaskStatus, Time, Work};
use crawler_engine::Deadline;
use crawler_proving_ground::Faults;
use crawler_simulator::Trouble;

use crate::shop::{is_detail, new_shop, shop_with};

#[test]
fn each_fault_alone_costs_no_event_and_no_exactness() {
    let calm = Faults::default();
    let faults = [
        Faults { conflict: 0.4, ..calm },
        Faults { partial_read: 0.5, ..calm },
        Faults { throttle: 0.1, ..calm },
        Faults { lost_reply: 0.1, ..calm },
        Faults { lost_message: 0.5, ..calm },
        Faults { repeated_message: 1.0, ..calm },
        Faults { late_message: 0.5, ..calm },
    ];
    for faults in faults {
        new_shop(12, async |shop| {
            let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
            shop.set_faults(faults);
            shop.pass_minutes(15).await;
            shop.set_faults(calm);
            let tally = shop.finish(run).await.unwrap().tally;
            assert_eq!((tally.total, tally.completed, tally.failed), (25, 25, 0), "{faults:?}");
            assert_eq!(shop.receiver.catalogue().len(), 12, "{faults:?}");
        });
    }
}

#[test]
fn a_run_ends_although_its_worker_stops_right_after_every_claim() {
    new_shop(3, async |shop| {
        shop.set_faults(Faults { lost_message: 1.0, ..Faults::default() });
        let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
        let listing = TaskId::listing(&shop.crawler.queries.runs.report(run).await.unwrap().run);
        let stop_after_claiming = async || {
            let status = async || shop.crawler.store().get::<Work>(&listing.into()).await.unwrap().unwrap().status;
            if status().await == TaskStatus::Published {
                let claimed = async { while status().await != TaskStatus::InProgress {} };
                tokio::select! {
                    biased;
                    () = claimed => {}
                    _ = shop.crawler.worker.work(listing.into(), &Deadline::At(Time::MAX_UTC)) => panic!("the worker was not stopped"),
                }
            }
            Ok(!shop.crawler.queries.runs.report(run).await?.run.is_open())
        };
        shop.wait_until("the run ends", stop_after_claiming).await.unwrap();
        let report = shop.crawler.queries.runs.report(run).await.unwrap();
        assert_eq!((report.run.status, report.tally.completed, report.tally.failed), (RunStatus::Failed, 1, 1));
    });
}

#[test]
fn a_limiter_that_loses_its_data_grants_no_fresh_hour_and_forgets_no_suspension() {
    shop_with(&[("CRAWLER_AGENT_PER_HOUR", "4"), ("CRAWLER_AGENT_RECOVERY_SECONDS", "86400")], 120, async |shop| {
        shop.trouble(1, Trouble::Status(429), is_detail);
        let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
        shop.pass_minutes(10).await;
        let sent = shop.requests(|_| true);
        shop.lose_limiter();
        shop.pass_minutes(45).await;
        assert_eq!(shop.requests(|_| true), sent);

        assert_eq!(shop.finish(run).await.unwrap().tally.failed, 0);
        let log = &shop.market().log;
        let refused = log.iter().position(|request| request.status == 429).unwrap();
        assert!(log[refused + 1..].iter().all(|request| request.agent != log[refused].agent));
    });
}

#[test]
fn no_request_leaves_while_the_limiter_cannot_be_reached() {
    new_shop(3, async |shop| {
        shop.crawler.admin.runs.start(&shop.id).await.unwrap();
        shop.set_faults(Faults { late_message: 1.0, ..Faults::default() });
        shop.invoke_relay(Duration::ZERO);
        tokio::time::sleep(Duration::from_secs(1)).await;
        shop.set_faults(Faults { service_error: 1.0, ..Faults::default() });
        shop.pass_minutes(10).await;
        assert_eq!((shop.messages_handled(), shop.requests(|_| true)), (1, 0));
        assert!(shop.problems().await.contains(&crawler_contract::ProblemKind::LimiterUnreachable));

        shop.set_faults(Faults::default());
        assert_eq!(shop.news().await.len(), 3);
    });
}
