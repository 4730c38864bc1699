//! One suite for both tables.

use std::collections::BTreeSet;

use crawler_local::SqliteTable;
use crawler_store::{
    Action, BodyKind, Condition, Item, Key, MAX_ACTIONS, MAX_ITEM_BYTES, MAX_PAGE_BYTES, Order, Query, Revision,
    Source, Table, TableError,
};

use crate::emulator::emulated_table;

const FIRST: Revision = Revision(1);
const SECOND: Revision = Revision(u64::MAX);
const IS_NEW: Condition = Condition::Revision(None);
const ALL: Query<'static> = Query {
    source: Source::Table,
    partition: "p",
    from: "!",
    to: "\u{10ffff}",
    order: Order::OldestFirst,
    after: None,
    limit: 1_000,
};

fn key(sort: impl ToString) -> Key {
    Key::new("p", sort)
}

fn item(sort: impl ToString) -> Item {
    Item { key: key(sort), revision: Some(FIRST), ..Item::default() }
}

fn indexed(sort: &str, index_sort: &str) -> Item {
    Item { index_key: Some(Key::new("i", index_sort)), body: Some((BodyKind::Data, "{}".to_owned())), ..item(sort) }
}

fn of_size(sort: impl ToString, bytes: usize) -> Item {
    let empty = Item { body: Some((BodyKind::Text, String::new())), ..item(sort) };
    Item { body: Some((BodyKind::Text, "x".repeat(bytes - empty.size()))), ..empty }
}

fn put(item: Item) -> Action {
    Action::Put(item, Condition::None)
}

async fn put_all(table: &dyn Table, items: impl IntoIterator<Item = Item>) {
    for item in items {
        table.write(&[put(item)]).await.unwrap();
    }
}

/// The items' own sort keys, page by page.
async fn pages(table: &dyn Table, query: Query<'_>) -> Vec<Vec<String>> {
    let (mut pages, mut after) = (Vec::new(), None);
    loop {
        let page = table.page(&Query { after: after.as_ref(), ..query }).await.unwrap();
        pages.push(page.items.into_iter().map(|item| item.key.sort).collect());
        after = page.next;
        if after.is_none() {
            return pages;
        }
    }
}

async fn an_item_comes_back_as_it_was_put(table: &dyn Table) {
    let full = |kind| Item {
        key: Key::new("판매자#'; --", "\"a\"\n\u{1f45c}"),
        index_key: Some(Key::new("i", "1")),
        revision: Some(SECOND),
        format: Some(3),
        expires_at: Some(4_000_000_000),
        body: Some((kind, "한\0글".to_owned())),
        numbers: [("total".to_owned(), i64::MIN), ("failed".to_owned(), 0)].into(),
    };
    let bare = Item { key: full(BodyKind::Data).key, ..Item::default() };
    let empty = Item { body: Some((BodyKind::Text, String::new())), ..bare.clone() };
    for item in [full(BodyKind::Data), full(BodyKind::Spilled), full(BodyKind::Text), bare, empty] {
        put_all(table, [item.clone()]).await;
        assert_eq!(table.get(&item.key).await, Ok(Some(item)));
    }
    assert_eq!(table.get(&key("none")).await, Ok(None));
}

async fn many_are_read_at_once_and_the_missing_left_out(table: &dyn Table) {
    put_all(table, (0..250).step_by(2).map(item)).await;
    let read = table.get_many(&(0..250).map(key).collect()).await.unwrap();
    assert_eq!(read.len(), 125);
    assert_eq!(read.into_iter().map(|item| item.key).collect::<BTreeSet<_>>(), (0..250).step_by(2).map(key).collect());
    assert_eq!(table.get_many(&BTreeSet::new()).await, Ok(Vec::new()));
}

async fn a_failed_condition_undoes_the_whole_transaction(table: &dyn Table) {
    put_all(table, [item("a")]).await;
    let (is_first, is_second) = (Condition::Revision(Some(FIRST)), Condition::Revision(Some(SECOND)));
    for failing in [
        Action::Put(item("a"), IS_NEW),
        Action::Put(item("a"), is_second),
        Action::Put(item("none"), is_first),
        Action::Delete(key("a"), is_second),
        Action::Delete(key("a"), IS_NEW),
        Action::Check(key("a"), None),
        Action::Check(key("none"), Some(FIRST)),
    ] {
        assert_eq!(
            table.write(&[put(item("b")), failing.clone()]).await,
            Err(TableError::ConditionFailed),
            "{failing:?}"
        );
        assert_eq!(table.write(&[failing]).await, Err(TableError::ConditionFailed));
        assert_eq!(pages(table, ALL).await.concat(), ["a"]);
    }
    let holding = [
        Action::Delete(key("a"), is_first),
        Action::Put(item("b"), IS_NEW),
        Action::Check(key("none"), None),
        Action::Delete(key("never"), Condition::None),
    ];
    table.write(&holding).await.unwrap();
    assert_eq!(pages(table, ALL).await.concat(), ["b"]);
}

async fn an_item_without_a_revision_counts_as_new(table: &dyn Table) {
    put_all(table, [Item { revision: None, ..item("a") }]).await;
    assert_eq!(table.write(&[Action::Put(item("a"), IS_NEW)]).await, Ok(()));
}

async fn additions_make_their_item_and_keep_the_rest_of_it(table: &dyn Table) {
    let index_key = Some(Key::new("i", "1"));
    for (steps, revision, index_key) in
        [(vec![("completed", 2), ("failed", 1)], FIRST, index_key.clone()), (vec![("completed", -5)], SECOND, None)]
    {
        table.write(&[Action::Add { key: key("a"), steps, revision, index_key }]).await.unwrap();
    }
    let numbers = [("completed".to_owned(), -3), ("failed".to_owned(), 1)].into();
    assert_eq!(table.get(&key("a")).await, Ok(Some(Item { numbers, index_key, revision: Some(SECOND), ..item("a") })));
}

async fn a_range_holds_both_its_ends_in_the_order_of_their_bytes(table: &dyn Table) {
    let elsewhere = Item { key: Key::new("q", "a"), ..Item::default() };
    put_all(table, ["\u{1f45c}", "a", "10", "9", "B", "\u{ff21}", "가", "1"].map(item).into_iter().chain([elsewhere]))
        .await;
    let mut expected = ["10", "9", "B", "a", "가", "\u{ff21}", "\u{1f45c}"];
    for order in [Order::OldestFirst, Order::NewestFirst] {
        for limit in [1, 3, 7, 8] {
            let pages = pages(table, Query { from: "10", to: "\u{1f45c}", order, limit, ..ALL }).await;
            assert_eq!((pages[0].len(), pages.concat()), (limit.min(7), expected.map(str::to_owned).to_vec()));
        }
        expected.reverse();
    }
}

async fn the_index_follows_its_items_and_holds_only_keys(table: &dyn Table) {
    let index = Query { source: Source::Index, partition: "i", ..ALL };
    put_all(table, [indexed("a", "1"), indexed("b", "2"), indexed("c", "3"), indexed("d", "4")]).await;
    table.write(&[put(indexed("a", "5")), put(item("b")), Action::Delete(key("c"), Condition::None)]).await.unwrap();
    let keys_of = |Item { key, index_key, .. }| Item { key, index_key, ..Item::default() };
    assert_eq!(table.page(&index).await.unwrap().items, [indexed("d", "4"), indexed("a", "5")].map(keys_of));
}

async fn items_that_share_an_index_key_are_each_listed_once(table: &dyn Table) {
    put_all(table, [indexed("a", "1"), indexed("b", "2"), indexed("c", "2"), indexed("d", "2"), indexed("e", "3")])
        .await;
    for order in [Order::OldestFirst, Order::NewestFirst] {
        let mut listed =
            pages(table, Query { source: Source::Index, partition: "i", order, limit: 2, ..ALL }).await.concat();
        listed.sort();
        assert_eq!(listed, ["a", "b", "c", "d", "e"]);
    }
}

async fn a_page_ends_at_about_a_megabyte(table: &dyn Table) {
    put_all(table, (0..9).map(|sort| of_size(sort, MAX_PAGE_BYTES * 3 / 10))).await;
    let pages = pages(table, ALL).await;
    assert!((3..=4).contains(&pages[0].len()) && pages.concat().len() == 9, "{pages:?}");
}

async fn a_write_at_each_limit_is_taken_and_one_past_it_refused(table: &dyn Table) {
    let at_limit_and_past = |limit: usize, write: fn(usize) -> Vec<Action>| (write(limit), write(limit + 1));
    for (case, (at_limit, past)) in [
        at_limit_and_past(MAX_ITEM_BYTES, |bytes| vec![put(of_size("a", bytes))]),
        at_limit_and_past(MAX_ACTIONS, |count| (0..count).map(item).map(put).collect()),
        at_limit_and_past(10, |count| (0..count).map(|sort| put(of_size(sort, MAX_ITEM_BYTES))).collect()),
        at_limit_and_past(1, |count| vec![put(item("twice")); count]),
        at_limit_and_past(1024, |bytes| vec![put(item("s".repeat(bytes)))]),
        at_limit_and_past(2048, |bytes| vec![put(Item { key: Key::new("p".repeat(bytes), "s"), ..Item::default() })]),
        (vec![put(item("a"))], vec![put(item(""))]),
        (vec![put(indexed("a", "1"))], vec![put(indexed("a", ""))]),
        (vec![put(item("a"))], Vec::new()),
    ]
    .into_iter()
    .enumerate()
    {
        assert!(matches!(table.write(&past).await, Err(TableError::Failed(_))), "case {case}");
        assert_eq!(table.write(&at_limit).await, Ok(()), "case {case}");
    }
}

macro_rules! on_both {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            #[tokio::test]
            async fn in_sqlite() {
                super::$case(&super::SqliteTable::in_memory().unwrap()).await;
            }

            #[tokio::test]
            async fn in_dynamodb() {
                super::$case(&super::emulated_table()).await;
            }
        }
    )*};
}

on_both!(
    an_item_comes_back_as_it_was_put,
    many_are_read_at_once_and_the_missing_left_out,
    a_failed_condition_undoes_the_whole_transaction,
    an_item_without_a_revision_counts_as_new,
    additions_make_their_item_and_keep_the_rest_of_it,
    a_range_holds_both_its_ends_in_the_order_of_their_bytes,
    the_index_follows_its_items_and_holds_only_keys,
    items_that_share_an_index_key_are_each_listed_once,
    a_page_ends_at_about_a_megabyte,
    a_write_at_each_limit_is_taken_and_one_past_it_refused,
);
