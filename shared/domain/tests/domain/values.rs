use std::{collections::BTreeSet, fmt::Display, str::FromStr};

use crawler_domain::*;

use crate::fixtures::*;

#[track_caller]
fn check<T: FromStr<Err = InvalidValue> + Display>(field: &str, accepted: &[&str], refused: &[&str]) {
    for &text in accepted {
        assert_eq!(text.parse::<T>().map(|value| value.to_string()), Ok(text.to_owned()));
    }
    for &text in refused {
        assert_eq!(text.parse::<T>().err().map(|error| error.field).as_deref(), Some(field), "{text:?}");
    }
}

#[test]
fn a_seller_id_is_1_to_49_name_characters_with_case_kept() {
    let (longest, too_long) = ("a".repeat(49), "a".repeat(50));
    check::<SellerId>("sellerId", &["a", "Shop_1.kr-2", "007", &longest], &["", "a b", "a/b", "샵", "a\n", &too_long]);
}

#[test]
fn a_seller_id_that_no_url_can_address_is_refused() {
    check::<SellerId>("sellerId", &["..."], &[".", ".."]);
}

#[test]
fn the_marketplace_may_spell_a_seller_in_another_case() {
    assert!(shop().is_named("SHOP"));
    assert!(!shop().is_named("shop2"));
}

#[test]
fn a_name_is_one_trimmed_line() {
    let (longest, too_long) = ("샵".repeat(200), "샵".repeat(201));
    check::<SellerName>("name", &["샘플 샵", &longest], &["", "  ", "a\nb", &too_long]);
    assert_eq!(" Shop ".parse::<SellerName>().unwrap().to_string(), "Shop");
}

#[test]
fn an_interval_is_1_to_30_whole_days() {
    check::<Interval>("intervalDays", &["1", "30"], &["0", "31", "257", "-1", "1.5", "", "daily"]);
    assert_eq!(every(3).span(), secs(3 * DAY));
}

#[test]
fn a_rate_expression_is_singular_for_one_day_only() {
    for (days, expected) in [(1, "rate(1 day)"), (2, "rate(2 days)"), (30, "rate(30 days)")] {
        assert_eq!(every(days).rate_expression(), expected);
    }
}

#[test]
fn the_longest_seller_id_fits_a_rule_name_with_the_default_prefix() {
    let longest: SellerId = "a".repeat(49).parse().unwrap();
    assert_eq!(RuleName::for_seller("mustit-crawler-", &longest).unwrap().to_string().len(), 64);
    assert_eq!(RuleName::for_seller("mustit-crawler-2", &longest).unwrap_err().field, "ruleName");
    check::<RuleName>("ruleName", &["staging-shop"], &["", "my stack-shop"]);
}

#[test]
fn an_item_number_is_positive_and_exact_in_json() {
    check::<ItemNo>("itemNo", &["1", "9007199254740991"], &["0", "-1", "9007199254740992", "1.0", ""]);
}

#[test]
fn a_price_is_never_zero() {
    assert_eq!(Won::new(1).map(Won::get), Ok(1));
    assert_eq!(Won::new(0).unwrap_err().field, "price");
}

#[test]
fn agents_are_numbered_1_to_50() {
    check::<AgentId>("userAgentId", &["1", "50"], &["0", "51", "257", "one"]);
    assert_eq!((AgentId::FIRST.get(), AgentId::FIRST.index()), (1, 0));
}

#[test]
fn a_hash_is_md5_in_32_hexadecimal_digits() {
    assert_eq!(DataHash::of(b"abc").to_string(), "900150983cd24fb0d6963f7d28e17f72");
    check::<DataHash>("hash", &["0cc175b9c0f1b6a831c399e269772661"], &["", "abc", &"g".repeat(32)]);
}

#[test]
fn a_derived_id_depends_only_on_its_kind_and_origin() {
    assert_eq!(RunId::derive("a"), RunId::derive("a"));
    assert_ne!(RunId::derive("a"), RunId::derive("b"));
    assert_ne!(RunId::derive("a").to_string(), EventId::derive("a").to_string());
    check::<RunId>("executionId", &[&RunId::derive("a").to_string()], &["a"]);
    check::<ScheduleId>("scheduleId", &[&ScheduleId::derive("a").to_string()], &["a"]);
    check::<ProductId>("productId", &[&ProductId::derive("a").to_string()], &["a"]);
    check::<EventId>("id", &[&EventId::derive("a").to_string()], &["a"]);
}

#[test]
fn a_task_id_names_an_item_unless_it_reads_a_listing() {
    let id = |rest: &str| format!("{}.{rest}", RunId::derive("run"));
    check::<TaskId>(
        "taskId",
        &[&id("MINISHOP"), &id("SEARCH"), &id("PRODUCT_DETAIL.7"), &id("PRODUCT_OPTION.7")],
        &["", "run.MINISHOP", &id("MINISHOP.7"), &id("PRODUCT_DETAIL"), &id("PRODUCT_DETAIL.0"), &id("OTHER.7")],
    );
}

#[test]
fn statuses_and_types_have_their_public_names() {
    check::<SellerStatus>("status", &["ACTIVE", "INACTIVE"], &["active", "FAILED"]);
    check::<ScheduleStatus>("status", &["ACTIVE", "INACTIVE", "FAILED"], &[""]);
    check::<RunStatus>("status", &["STARTED", "IN_PROGRESS", "COMPLETED", "FAILED"], &["WAITING"]);
    check::<TaskStatus>("status", &["WAITING", "PUBLISHED", "IN_PROGRESS", "COMPLETED", "RETRY", "FAILED"], &[""]);
    check::<DeliveryStatus>("status", &["WAITING", "SENDING", "COMPLETED", "FAILED"], &["RETRY"]);
    check::<AgentStatus>("status", &["ACTIVE", "SUSPENDED", "BLOCKED"], &["INACTIVE"]);
    check::<ProductEventType>("type", &["PRODUCT_CREATED", "PRODUCT_UPDATED", "PRODUCT_REMOVED"], &[""]);
    check::<SchedulerEventType>("type", &["SCHEDULE_CREATED", "SCHEDULE_UPDATED", "SCHEDULE_DELETED"], &[""]);
    check::<CrawlMode>("mode", &["full", "adaptive"], &["FULL"]);
    check::<ListingKind>("listing", &["minishop", "search"], &[""]);
}

#[test]
fn a_wrong_name_is_answered_with_the_right_ones() {
    assert_eq!("fast".parse::<CrawlMode>().unwrap_err().to_string(), "mode must be one of full, adaptive");
}

#[test]
fn a_request_url_must_fit_its_task_type() {
    let urls = [
        ("/v1/searchmini-shop-search?sellerId=shop", Some(TaskType::Minishop)),
        ("/configured?sellerId=shop", Some(TaskType::Minishop)),
        ("/v2/searchItems?keyword=", Some(TaskType::Search)),
        ("/v1/item/7/detail/top", Some(TaskType::ProductDetail)),
        ("/v1/auction_products/7/options", Some(TaskType::ProductOption)),
        ("/v1/item//detail/top", None),
        ("/v1/item/7a/detail/top", None),
        ("/v1/auction_products/x/options", None),
        ("/other?next=/searchItems", None),
        ("", None),
    ];
    for (url, fitting) in urls {
        for &kind in TaskType::VARIANTS {
            let expected = if fitting == Some(kind) { Ok(url) } else { Err("requestUrl".into()) };
            let checked = RequestUrl::new(kind, url.to_owned(), "/configured");
            assert_eq!(
                checked.as_ref().map(RequestUrl::as_str).map_err(|error| error.field.clone()),
                expected,
                "{kind} {url}"
            );
        }
    }
}

#[test]
fn backoff_grows_fourfold_within_a_fifth() {
    for subject in 0..100 {
        for (failures, minutes) in [(0, 1), (1, 4), (2, 16), (3, 64)] {
            assert_within_a_fifth(minute_backoff().delay(failures, &format!("entry {subject}")), minutes * MINUTE);
        }
    }
}

#[test]
fn backoff_spreads_different_subjects_out() {
    let delay = |subject: u32| minute_backoff().delay(0, &format!("entry {subject}")).num_seconds();
    let delays: BTreeSet<i64> = (0..100).map(delay).collect();
    assert!(delays.len() > 15, "{delays:?}");
}

#[test]
fn a_long_cause_is_cut_between_characters() {
    let mut schedule = a_schedule();
    schedule.fail(&"오류".repeat(1000), at(1));
    let shown = schedule.error.as_deref().unwrap();
    assert!(shown.starts_with("오류") && shown.ends_with('…') && shown.len() < 400, "{shown}");
}
