use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use async_trait::async_trait;
use crawler_domain::{DataHash, Run, RunId, RunKind, Seller, Tally, Time};
use crawler_local::{Database, Wire, WireReply, connect};
use crawler_store::{PageRequest, Reads, Store, StoreError, Stored, Transaction};
use serde_json::json;

/// Loses the reply to the next write, once it is told to.
struct Forgetful(Database, AtomicBool);

#[async_trait]
impl Wire for Forgetful {
    async fn exchange(&self, operation: &str, body: &[u8]) -> Option<WireReply> {
        let reply = self.0.call(operation, body);
        (!(operation == "TransactWriteItems" && self.1.swap(false, Ordering::Relaxed))).then_some(reply)
    }
}

async fn empty_store() -> (Store, Arc<Forgetful>) {
    let wire = Arc::new(Forgetful(Database::in_memory().unwrap(), AtomicBool::new(false)));
    let store = connect(wire.clone(), 2);
    store.create_table().await.unwrap();
    (store, wire)
}

fn seller(id: &str) -> Seller {
    Seller::register(id.parse().unwrap(), "샘플샵".parse().unwrap(), Time::UNIX_EPOCH)
}

#[tokio::test]
async fn a_writer_who_has_been_overtaken_commits_nothing() {
    let (store, _) = empty_store().await;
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
    let (store, wire) = empty_store().await;
    let run = Run::start(RunId::derive("run"), &seller("a"), RunKind::Full, None, Time::UNIX_EPOCH).unwrap();
    let mut opening = Transaction::default();
    opening.open_run(&run, 1);
    store.commit(opening).await.unwrap();

    wire.1.store(true, Ordering::Relaxed);
    let mut step = Transaction::default();
    step.insert(seller("a"));
    step.count(run.id, Tally { completed: 1, ..Tally::default() });
    store.commit(step).await.unwrap();
    assert_eq!(store.fetch(Reads::default().and_tally(run.id)).await.unwrap().tally(run.id).completed, 1);
}

#[tokio::test]
async fn a_list_pages_to_its_end_and_refuses_a_cursor_that_is_not_its_own() {
    let (store, _) = empty_store().await;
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
    let (store, _) = empty_store().await;
    for text in [String::new(), "한".repeat(500_001)] {
        store.put_text(&text, Time::UNIX_EPOCH).await.unwrap();
        let hash = DataHash::of(text.as_bytes());
        assert!(store.texts([hash].into()).await.unwrap()[&hash] == text);
    }
}

#[tokio::test]
async fn a_table_of_a_newer_format_is_refused_and_left_as_it_is() {
    let (store, wire) = empty_store().await;
    let marker =
        json!({"TableName": "crawler", "Item": {"pk": {"S": "SYSTEM"}, "sk": {"S": "FORMAT"}, "format": {"N": "99"}}});
    assert_eq!(wire.0.call("PutItem", marker.to_string().as_bytes()).status, 200);
    for _ in 0..2 {
        let refusal = store.check_format(Time::UNIX_EPOCH).await.unwrap_err().to_string();
        assert!(refusal.contains("format version 99") && refusal.contains("run a newer release"), "{refusal}");
    }
}
