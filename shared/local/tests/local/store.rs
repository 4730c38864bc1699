use std::{
    collections::BTreeSet,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use async_trait::async_trait;
use crawler_domain::{DataHash, Run, RunId, RunKind, Seller, Tally, Time};
use crawler_local::SqliteTable;
use crawler_store::{
    Action, Condition, Item, ItemPage, Key, Order, PageRequest, Query, Reads, Source, Store, StoreError, Stored, Table,
    TableError, ToldProblems, Transaction,
};

/// Once it is told to, it sends the next write twice, as a client does that has lost the reply.
struct Forgetful(SqliteTable, AtomicBool);

#[async_trait]
impl Table for Forgetful {
    fn name(&self) -> &str {
        self.0.name()
    }

    async fn get(&self, key: &Key) -> Result<Option<Item>, TableError> {
        self.0.get(key).await
    }

    async fn get_many(&self, keys: &BTreeSet<Key>) -> Result<Vec<Item>, TableError> {
        self.0.get_many(keys).await
    }

    async fn page(&self, query: &Query<'_>) -> Result<ItemPage, TableError> {
        self.0.page(query).await
    }

    async fn write(&self, actions: &[Action]) -> Result<(), TableError> {
        if self.1.swap(false, Ordering::Relaxed) {
            self.0.write(actions).await?;
        }
        self.0.write(actions).await
    }
}

fn empty_store() -> (Store, Arc<Forgetful>) {
    let table = Arc::new(Forgetful(SqliteTable::in_memory().unwrap(), AtomicBool::new(false)));
    (Store::new(table.clone()), table)
}

fn seller(id: &str) -> Seller {
    Seller::register(id.parse().unwrap(), "샘플샵".parse().unwrap(), Time::UNIX_EPOCH)
}

#[tokio::test]
async fn a_writer_who_has_been_overtaken_commits_nothing() {
    let (store, _) = empty_store();
    let mut winner = Stored::new(seller("a"));
    store.save(&mut winner).await.unwrap();
    let loser = winner.clone();
    store.save(&mut winner).await.unwrap();
    for fence in [Transaction::put, Transaction::check] {
        let mut transaction = Transaction::default();
        transaction.insert(seller("b"));
        fence(&mut transaction, &loser);
        assert!(matches!(store.commit(transaction).await, Err(StoreError::Conflict)));
    }
    assert!(matches!(store.save(&mut Stored::new(seller("a"))).await, Err(StoreError::Conflict)));
    assert_eq!(store.sellers().all().await.unwrap(), [seller("a")]);
}

#[tokio::test(start_paused = true)]
async fn a_write_whose_reply_is_lost_succeeds_and_counts_once() {
    let (store, table) = empty_store();
    let run = Run::start(RunId::derive("run"), &seller("a"), RunKind::Full, None, Time::UNIX_EPOCH).unwrap();
    let mut opening = Transaction::default();
    opening.open_run(&run, 1);
    store.commit(opening).await.unwrap();

    table.1.store(true, Ordering::Relaxed);
    let mut step = Transaction::default();
    step.insert(seller("a"));
    step.count(run.id, Tally { completed: 1, ..Tally::default() });
    store.commit(step).await.unwrap();
    assert_eq!(store.fetch(Reads::default().and_tally(run.id)).await.unwrap().tally(run.id).completed, 1);
}

#[tokio::test]
async fn a_list_pages_to_its_end_and_refuses_a_cursor_that_is_not_its_own() {
    let (store, _) = empty_store();
    for id in ["c", "a", "d", "b"] {
        store.save(&mut Stored::new(seller(id))).await.unwrap();
    }
    let first = store.sellers().page(&PageRequest::first(2)).await.unwrap();
    let second = store.sellers().page(&PageRequest { limit: 2, cursor: first.next.clone() }).await.unwrap();
    let ids: Vec<_> = first.items.iter().chain(&second.items).map(|seller| seller.id.as_str()).collect();
    assert_eq!((ids, second.next.clone()), (vec!["a", "b", "c", "d"], None));
    let elsewhere = store.runs().of_seller(&seller("a").id, &PageRequest { limit: 2, cursor: first.next }).await;
    assert!(matches!(elsewhere, Err(StoreError::BadCursor)));
}

#[tokio::test]
async fn text_of_any_length_comes_back_whole() {
    let (store, _) = empty_store();
    for text in [String::new(), "한".repeat(500_001)] {
        store.put_text(&text, Time::UNIX_EPOCH).await.unwrap();
        let hash = DataHash::of(text.as_bytes());
        assert!(store.texts([hash].into()).await.unwrap()[&hash] == text);
    }
}

#[tokio::test]
async fn a_table_of_a_newer_format_is_refused_and_left_as_it_is() {
    let (store, table) = empty_store();
    let marker = Item { key: Key::new("SYSTEM", "FORMAT"), format: Some(99), ..Item::default() };
    table.write(&[Action::Put(marker, Condition::None)]).await.unwrap();
    for _ in 0..2 {
        let refusal = store.check_format(Time::UNIX_EPOCH, Time::UNIX_EPOCH).await.unwrap_err().to_string();
        assert!(refusal.contains("format version 99") && refusal.contains("run a newer release"), "{refusal}");
    }
}

#[tokio::test]
async fn a_large_record_that_is_replaced_leaves_nothing_behind() {
    let (store, table) = empty_store();
    let mut told = Stored::new(ToldProblems::default());
    let all = |source, partition| Query {
        source,
        partition,
        from: "!",
        to: "~",
        order: Order::OldestFirst,
        after: None,
        limit: 9,
    };
    let mut texts = Vec::new();
    for letter in ["a", "b"] {
        told.problems = vec![letter.repeat(500_000)];
        store.save(&mut told).await.unwrap();
        let notes = table.page(&all(Source::Index, "SPILLS")).await.unwrap().items;
        texts.extend(notes.into_iter().map(|note| note.key.partition).find(|text| !texts.contains(text)));
    }
    let is_stored = async |text| !table.page(&all(Source::Table, text)).await.unwrap().items.is_empty();
    for (day, is_first_stored) in [(1, true), (2, false), (3, false)] {
        let now = Time::UNIX_EPOCH + chrono::TimeDelta::days(day);
        store.delete_spills_unused_since(now, now).await.unwrap();
        assert_eq!((is_stored(&texts[0]).await, is_stored(&texts[1]).await), (is_first_stored, true));
    }
    assert_eq!(store.get::<ToldProblems>(&told.outbox).await.unwrap().unwrap().problems, told.problems);
}
