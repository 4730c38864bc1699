use std::time::Duration;

use chrono::TimeDelta;
use crawler_domain::RunStatus;
use crawler_simulator::{Route, Trouble};

use crate::shop::{crawled_shop, new_shop, shop_with};

fn is_robots(route: &Route) -> bool {
    *route == Route::Robots
}

#[test]
fn a_crawl_delay_slows_the_whole_pool() {
    new_shop(5, async |shop| {
        shop.market().quirks.robots = Some("User-agent: *\nCrawl-delay: 7\n".into());
        assert_eq!(shop.news().await.len(), 5);
        let times: Vec<_> = shop.market().log.iter().skip(1).map(|request| request.at).collect();
        let shortest_gap = times.windows(2).map(|pair| pair[1] - pair[0]).min().unwrap();
        assert!(shortest_gap > TimeDelta::milliseconds(6_500), "{shortest_gap}");
    });
}

#[test]
fn a_server_error_forbids_everything_until_a_copy_is_stored_and_then_the_copy_stands() {
    new_shop(1, async |shop| {
        shop.market().quirks.robots = Some("User-agent: *\nDisallow: /private\n".into());
        shop.trouble(usize::MAX, Trouble::Status(500), is_robots);
        assert_eq!(shop.run().await.run.status, RunStatus::Failed);
        assert_eq!(shop.requests(|route| !is_robots(route)), 0);

        shop.market().calm_down();
        shop.news().await;
        tokio::time::sleep(Duration::from_hours(25)).await;
        shop.market().log.clear();
        shop.trouble(usize::MAX, Trouble::Status(500), is_robots);
        assert_eq!((shop.run().await.run.status, shop.requests(is_robots)), (RunStatus::Completed, 1));
    });
}

#[test]
fn five_redirects_are_followed_and_a_sixth_means_that_there_is_no_file() {
    for (redirects, status) in [(5, RunStatus::Failed), (6, RunStatus::Completed)] {
        new_shop(1, async |shop| {
            shop.market().quirks.robots = Some("User-agent: *\nDisallow: /\n".into());
            shop.trouble(redirects, Trouble::Redirect("/robots.txt".into()), is_robots);
            assert_eq!(shop.run().await.run.status, status);
        });
    }
}

#[test]
fn robots_txt_fails_the_run_and_names_the_setting() {
    const FORBIDDING: &str = "User-agent: *\nDisallow: /mustit-api/legacy-api";
    new_shop(5, async |shop| {
        shop.market().quirks.robots = Some(FORBIDDING.into());
        assert!(shop.run().await.run.error.as_ref().unwrap().contains("CRAWLER_OBEY_ROBOTS=false"));
        assert_eq!(shop.requests(|route| matches!(route, Route::Options { .. })), 0);
    });
    shop_with(&[("CRAWLER_OBEY_ROBOTS", "false")], 5, async |shop| {
        shop.market().quirks.robots = Some(FORBIDDING.into());
        assert_eq!((shop.news().await.len(), shop.requests(|route| *route == Route::Robots)), (5, 0));
    });
}

#[test]
fn robots_txt_is_read_once_a_day() {
    crawled_shop(2, async |shop| {
        shop.news().await;
        tokio::time::sleep(Duration::from_secs(86_400)).await;
        shop.news().await;
        assert_eq!(shop.requests(|route| *route == Route::Robots), 1);
    });
}

#[test]
fn robots_txt_covers_the_token_request() {
    new_shop(1, async |shop| {
        shop.market().quirks.robots = Some("User-agent: *\nDisallow: /\nAllow: /mustit-api/".into());
        assert_eq!((shop.run().await.run.status, shop.requests(|_| true)), (RunStatus::Failed, 1));
    });
}
