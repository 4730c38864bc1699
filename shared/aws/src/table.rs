//! The table on DynamoDB.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    time::Duration,
};

use async_trait::async_trait;
use aws_sdk_dynamodb::{
    Client,
    error::{BuildError, ProvideErrorMetadata, SdkError},
    operation::{put_item::PutItemError, transact_write_items::TransactWriteItemsError},
    types::{AttributeValue, ConditionCheck, Delete, KeysAndAttributes, Put, TransactWriteItem, Update},
};
use crawler_store::{
    Action, Condition, Item, ItemPage, Key, Order, Position, Query, Revision, Source, Table, TableError,
};

use crate::describe;

const INDEX: &str = "work";
const MAX_BATCH_KEYS: usize = 100;
/// Batches in a row that may come back with every key unprocessed.
const MAX_EMPTY_BATCHES: u32 = 8;
/// DynamoDB's codes for being busy or briefly out of order.
const PASSING_CODES: [&str; 7] = [
    "InternalServerError",
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "ServiceUnavailable",
    "ServiceUnavailableException",
    "ThrottlingException",
    "TransactionConflictException",
];
/// The reasons for which a transaction is cancelled that the SDK does not retry for us.
const COLLISION_CODES: [&str; 3] = ["TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"];

type Attributes = HashMap<String, AttributeValue>;

pub struct DynamoTable {
    client: Client,
    name: String,
}

impl DynamoTable {
    pub fn new(client: Client, name: impl Into<String>) -> Self {
        Self { client, name: name.into() }
    }

    /// Alone, a put costs half of what it does in a transaction.
    async fn put(&self, item: &Item, condition: Condition) -> Result<(), TableError> {
        let (expression, values) = expression_of(condition);
        let put = self.client.put_item().table_name(&self.name).set_item(Some(attributes_of(item)));
        let sent = put.set_condition_expression(expression).set_expression_attribute_values(values).send().await;
        sent.map(drop).map_err(|error| match error.as_service_error() {
            Some(PutItemError::ConditionalCheckFailedException(_)) => TableError::ConditionFailed,
            Some(PutItemError::TransactionConflictException(_)) => TableError::Collided,
            _ => failure(error),
        })
    }

    fn transact_item(&self, action: &Action) -> Result<TransactWriteItem, BuildError> {
        let (transact, key) =
            (TransactWriteItem::builder(), || Some(key_attributes(action.key(), ["pk", "sk"]).collect()));
        let transact = match action {
            Action::Put(item, condition) => {
                let (expression, values) = expression_of(*condition);
                let put = Put::builder().table_name(&self.name).set_item(Some(attributes_of(item)));
                transact.put(put.set_condition_expression(expression).set_expression_attribute_values(values).build()?)
            }
            Action::Delete(_, condition) => {
                let (expression, values) = expression_of(*condition);
                let delete =
                    Delete::builder().table_name(&self.name).set_key(key()).set_condition_expression(expression);
                transact.delete(delete.set_expression_attribute_values(values).build()?)
            }
            Action::Check(_, revision) => {
                let (expression, values) = expression_of(Condition::Revision(*revision));
                let check = ConditionCheck::builder()
                    .table_name(&self.name)
                    .set_key(key())
                    .set_condition_expression(expression);
                transact.condition_check(check.set_expression_attribute_values(values).build()?)
            }
            Action::Add { steps, revision, index_key, .. } => {
                let (expression, values) = addition(steps, *revision, index_key.as_ref());
                let update = Update::builder().table_name(&self.name).set_key(key()).update_expression(expression);
                transact.update(update.set_expression_attribute_values(Some(values)).build()?)
            }
        };
        Ok(transact.build())
    }
}

#[async_trait]
impl Table for DynamoTable {
    fn name(&self) -> &str {
        &self.name
    }

    async fn get(&self, key: &Key) -> Result<Option<Item>, TableError> {
        let get =
            self.client.get_item().table_name(&self.name).set_key(Some(key_attributes(key, ["pk", "sk"]).collect()));
        get.consistent_read(true).send().await.map_err(failure)?.item.map(item_of).transpose()
    }

    async fn get_many(&self, keys: &BTreeSet<Key>) -> Result<Vec<Item>, TableError> {
        let mut unread: Vec<Attributes> = keys.iter().map(|key| key_attributes(key, ["pk", "sk"]).collect()).collect();
        let mut items = Vec::with_capacity(unread.len());
        let mut empty_batches = 0;
        while !unread.is_empty() {
            let batch = unread.split_off(unread.len().saturating_sub(MAX_BATCH_KEYS));
            let asked = batch.len();
            let request =
                KeysAndAttributes::builder().set_keys(Some(batch)).consistent_read(true).build().map_err(unbuilt)?;
            let reply =
                self.client.batch_get_item().request_items(&self.name, request).send().await.map_err(failure)?;
            for attributes in reply.responses.unwrap_or_default().into_values().flatten() {
                items.push(item_of(attributes)?);
            }
            let unprocessed: Vec<_> =
                reply.unprocessed_keys.unwrap_or_default().into_values().flat_map(|left| left.keys).collect();
            empty_batches = if unprocessed.len() < asked { 0 } else { empty_batches + 1 };
            if empty_batches > MAX_EMPTY_BATCHES {
                return Err(TableError::Unavailable("a batch read keeps returning its keys unprocessed".to_owned()));
            }
            if !unprocessed.is_empty() {
                tokio::time::sleep(Duration::from_millis(fastrand::u64(1..=2) << empty_batches)).await;
                unread.extend(unprocessed);
            }
        }
        Ok(items)
    }

    async fn page(&self, query: &Query<'_>) -> Result<ItemPage, TableError> {
        let (index, condition) = match query.source {
            Source::Table => (None, "pk = :partition AND sk BETWEEN :low AND :high"),
            Source::Index => (Some(INDEX.to_owned()), "ipk = :partition AND isk BETWEEN :low AND :high"),
        };
        let start = query.after.map(|after| all_key_attributes(&after.key, after.index_key.as_ref()));
        let request = (self.client.query().table_name(&self.name).set_index_name(index))
            .consistent_read(query.source == Source::Table)
            .scan_index_forward(query.order == Order::OldestFirst)
            .key_condition_expression(condition)
            .expression_attribute_values(":partition", text(query.partition))
            .expression_attribute_values(":low", text(query.from))
            .expression_attribute_values(":high", text(query.to))
            .set_exclusive_start_key(start)
            .limit(i32::try_from(query.limit).unwrap_or(i32::MAX));
        let reply = request.send().await.map_err(failure)?;
        let last = reply.last_evaluated_key.map(item_of).transpose()?;
        Ok(ItemPage {
            items: reply.items.unwrap_or_default().into_iter().map(item_of).collect::<Result<_, _>>()?,
            next: last.map(|last| Position::of(&last, query.source)),
        })
    }

    async fn write(&self, actions: &[Action]) -> Result<(), TableError> {
        if let [Action::Put(item, condition)] = actions {
            return self.put(item, *condition).await;
        }
        let items =
            actions.iter().map(|action| self.transact_item(action)).collect::<Result<_, _>>().map_err(unbuilt)?;
        self.client.transact_write_items().set_transact_items(Some(items)).send().await.map(drop).map_err(why_cancelled)
    }
}

fn text(value: impl ToString) -> AttributeValue {
    AttributeValue::S(value.to_string())
}

fn number(value: impl ToString) -> AttributeValue {
    AttributeValue::N(value.to_string())
}

fn key_attributes(key: &Key, names: [&str; 2]) -> impl Iterator<Item = (String, AttributeValue)> {
    names.map(str::to_owned).into_iter().zip([text(&key.partition), text(&key.sort)])
}

fn all_key_attributes(key: &Key, index_key: Option<&Key>) -> Attributes {
    key_attributes(key, ["pk", "sk"])
        .chain(index_key.into_iter().flat_map(|key| key_attributes(key, ["ipk", "isk"])))
        .collect()
}

fn attributes_of(item: &Item) -> Attributes {
    let Item { key, index_key, revision, format, expires_at, body, numbers } = item;
    let mut attributes = all_key_attributes(key, index_key.as_ref());
    attributes.extend(revision.map(|revision| ("rev".to_owned(), text(revision))));
    attributes.extend(format.map(|format| ("format".to_owned(), number(format))));
    attributes.extend(expires_at.map(|time| ("ttl".to_owned(), number(time))));
    attributes.extend(body.as_ref().map(|(kind, body)| (<&str>::from(kind).to_owned(), text(body))));
    attributes.extend(numbers.iter().map(|(name, value)| (name.clone(), number(value))));
    attributes
}

fn item_of(attributes: Attributes) -> Result<Item, TableError> {
    let (mut texts, mut numbers) = (BTreeMap::new(), BTreeMap::new());
    for (name, value) in attributes {
        match value {
            AttributeValue::S(text) => drop(texts.insert(name, text)),
            AttributeValue::N(number) => numbers.extend(number.parse().ok().map(|number| (name, number))),
            _ => {}
        }
    }
    Item::from_attributes(texts, numbers).ok_or_else(|| TableError::Failed("an item came without its key".to_owned()))
}

fn expression_of(condition: Condition) -> (Option<String>, Option<Attributes>) {
    match condition {
        Condition::None => (None, None),
        Condition::Revision(None) => (Some("attribute_not_exists(rev)".to_owned()), None),
        Condition::Revision(Some(revision)) => {
            (Some("rev = :rev".to_owned()), Some([(":rev".to_owned(), text(revision))].into()))
        }
    }
}

fn addition(steps: &[(&str, i64)], revision: Revision, index_key: Option<&Key>) -> (String, Attributes) {
    let additions: Vec<_> = steps.iter().map(|(name, _)| format!("{name} :{name}")).collect();
    let in_index = if index_key.is_some() { ", ipk = :ipk, isk = :isk" } else { "" };
    let values = (steps.iter().map(|(name, step)| (format!(":{name}"), number(step))))
        .chain([(":rev".to_owned(), text(revision))])
        .chain(index_key.into_iter().flat_map(|key| key_attributes(key, [":ipk", ":isk"])));
    (format!("ADD {} SET rev = :rev{in_index}", additions.join(", ")), values.collect())
}

fn why_cancelled(error: SdkError<TransactWriteItemsError>) -> TableError {
    let codes: Vec<_> = match error.as_service_error() {
        Some(TransactWriteItemsError::TransactionCanceledException(cancelled)) => {
            cancelled.cancellation_reasons().iter().filter_map(|reason| reason.code()).collect()
        }
        Some(TransactWriteItemsError::TransactionInProgressException(_)) => return TableError::Collided,
        _ => Vec::new(),
    };
    if codes.contains(&"ConditionalCheckFailed") {
        TableError::ConditionFailed
    } else if codes.iter().any(|code| COLLISION_CODES.contains(code)) {
        TableError::Collided
    } else {
        failure(error)
    }
}

fn failure<E: std::error::Error + ProvideErrorMetadata + 'static>(error: SdkError<E>) -> TableError {
    let is_passing = error.code().is_none_or(|code| PASSING_CODES.contains(&code));
    if is_passing { TableError::Unavailable(describe(&error)) } else { TableError::Failed(describe(&error)) }
}

fn unbuilt(error: BuildError) -> TableError {
    TableError::Failed(error.to_string())
}
