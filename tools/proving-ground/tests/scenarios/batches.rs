use std::time::Duration;

use crawler_domain::{RunStatus, TaskStatus};
use crawler_proving_ground::Faults;
use crawler_simulator::{Route, Trouble};
use crawler_store::PageRequest;

use crate::shop::{crawled_shop, new_shop};

#[test]
fn an_unchanged_read_costs_under_three_write_units_and_a_twentieth_of_a_message() {
    crawled_shop(200, async |shop| {
        let messages = shop.messages_handled();
        shop.take_units();
        assert_eq!(shop.run().await.tally.completed, 401);
        assert!(shop.take_units().write < 3.0 * 400.0);
        assert!((21..=24).contains(&(shop.messages_handled() - messages)));
    });
}

#[test]
fn every_task_is_listed_once_whatever_the_size_of_a_page() {
    new_shop(25, async |shop| {
        let broken = shop.items[3];
        shop.trouble(usize::MAX, Trouble::Status(500), move |route| *route == Route::Options { item: broken });
        let report = shop.run().await;
        for limit in [1, 2, 7, 20, 50, 51] {
            let (mut ids, mut request) = (Vec::new(), PageRequest::first(limit));
            loop {
                let page = shop.crawler.queries.runs.tasks(report.run.id, None, &request).await.unwrap();
                assert!(page.items.len() <= limit);
                ids.extend(page.items.into_iter().map(|task| task.task_id));
                request.cursor = page.next;
                if request.cursor.is_none() {
                    break;
                }
            }
            let listed = ids.len();
            ids.sort();
            ids.dedup();
            assert_eq!((listed, ids.len()), (51, 51), "{limit} a page");
        }
        let failed = shop.tasks(&report, Some(TaskStatus::Failed)).await;
        assert_eq!(
            failed.iter().map(|task| (task.id.item(), task.retry_count)).collect::<Vec<_>>(),
            [(Some(shop.item(3)), 2)]
        );
        assert_eq!(shop.tasks(&report, Some(TaskStatus::Completed)).await.len(), 50);
    });
}

#[test]
fn a_crash_repeats_at_most_its_batch_and_spends_no_attempt() {
    crawled_shop(30, async |shop| {
        let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
        shop.pass_minutes(1).await;
        shop.invoke_relay(Duration::ZERO);
        tokio::time::sleep(Duration::from_secs(5)).await;
        assert!((3..20).contains(&shop.requests(Route::is_data)));
        shop.set_faults(Faults { crash: 1.0, ..Faults::default() });
        tokio::time::sleep(Duration::from_secs(2)).await;
        shop.set_faults(Faults::default());

        let report = shop.finish(run).await.unwrap();
        assert_eq!((report.run.status, report.tally.completed, report.tally.failed), (RunStatus::Completed, 61, 0));
        assert!((62..=81).contains(&shop.requests(Route::is_data)), "{}", shop.requests(Route::is_data));
        assert_eq!(shop.attempts_spent(&report).await, 0);
    });
}

#[test]
fn a_change_is_committed_before_its_batch_ends() {
    crawled_shop(10, async |shop| {
        shop.sell_out(0);
        let slow = shop.items[9];
        shop.trouble(1, Trouble::Slow(Duration::from_secs(15)), move |route| *route == Route::Options { item: slow });
        let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
        shop.pass_minutes(1).await;
        shop.invoke_relay(Duration::ZERO);
        tokio::time::sleep(Duration::from_secs(14)).await;
        assert!(shop.crawler.queries.products.get(shop.item(0)).await.unwrap().unwrap().product.sold_out);
        assert_eq!(shop.crawler.queries.runs.report(run).await.unwrap().tally.completed, 1);
    });
}
