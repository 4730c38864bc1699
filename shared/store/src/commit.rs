//! Sends a transaction to DynamoDB.

use aws_sdk_dynamodb::{
    error::SdkError,
    operation::{put_item::PutItemError, transact_write_items::TransactWriteItemsError},
    types::{AttributeValue, ConditionCheck, Delete, Put, TransactWriteItem, Update},
};
use crawler_domain::{ProductCounts, RunId};

use crate::{
    Revision, StoreError, Transaction,
    item::{Item, Key, expiry, number, number_value},
    layout,
    retry::delays,
    table::Table,
    texts::Texts,
    transaction::{Action, counters},
};

const MAX_TRIES: usize = 10;

enum Attempt {
    Committed,
    ConditionFailed,
    /// It met another transaction or was throttled, which the SDK does not retry for us.
    Collided,
}

pub(crate) struct Committer<'a>(pub(crate) &'a Table);

impl Committer<'_> {
    pub(crate) async fn commit(&self, transaction: Transaction) -> Result<Revision, StoreError> {
        let Transaction { revision, mut actions, encoding_error } = transaction;
        if let Some(encoding_error) = encoding_error {
            return Err(encoding_error);
        }
        for action in &mut actions {
            if let Action::Put { item, history_from: Some(from), .. } = action {
                let end = *from + self.0.history;
                if number::<i64>(item, "ttl") < Some(end.timestamp()) {
                    item.extend([expiry(end)]);
                }
            }
            if let Action::Put { item, .. } | Action::Overwrite { item } = action {
                Texts(&self.0.items).spill_if_large(item).await?;
            }
        }
        for delay in delays(MAX_TRIES) {
            match self.attempt(&actions, revision).await? {
                Attempt::Committed => return Ok(revision),
                Attempt::ConditionFailed if self.was_committed(&actions, revision).await? => return Ok(revision),
                Attempt::ConditionFailed => return Err(StoreError::Conflict),
                Attempt::Collided => tokio::time::sleep(delay).await,
            }
        }
        Err(StoreError::Unavailable(format!("a write collided with other transactions {MAX_TRIES} times")))
    }

    /// When a reply is lost, the SDK's retry fails its condition against the write's own first success.
    async fn was_committed(&self, actions: &[Action], revision: Revision) -> Result<bool, StoreError> {
        let Some(Action::Put { item, .. }) = actions.iter().find(|action| matches!(action, Action::Put { .. })) else {
            return Ok(false);
        };
        Ok(self.0.items.get_item(Key::of_item(item)).await?.as_ref().and_then(Revision::of_item) == Some(revision))
    }

    async fn attempt(&self, actions: &[Action], revision: Revision) -> Result<Attempt, StoreError> {
        match actions {
            [] => Ok(Attempt::Committed),
            // Alone, a put costs half of what it does in a transaction.
            [Action::Put { item, expected, .. }] => {
                let (condition, values) = unchanged_since(*expected);
                let put = self.0.items.client.put_item().table_name(&self.0.items.table).set_item(Some(item.clone()));
                match put.condition_expression(condition).set_expression_attribute_values(values).send().await {
                    Ok(_) => Ok(Attempt::Committed),
                    Err(error) => match error.as_service_error() {
                        Some(PutItemError::ConditionalCheckFailedException(_)) => Ok(Attempt::ConditionFailed),
                        Some(PutItemError::TransactionConflictException(_)) => Ok(Attempt::Collided),
                        _ => Err(error.into()),
                    },
                }
            }
            _ => {
                let items =
                    actions.iter().map(|action| self.transact_item(action, revision)).collect::<Result<_, _>>()?;
                match self.0.items.client.transact_write_items().set_transact_items(Some(items)).send().await {
                    Ok(_) => Ok(Attempt::Committed),
                    Err(error) => why_cancelled(error),
                }
            }
        }
    }

    fn transact_item(&self, action: &Action, revision: Revision) -> Result<TransactWriteItem, StoreError> {
        let update_of = |key: Key| Update::builder().table_name(&self.0.items.table).set_key(Some(key.into_item()));
        let tally_update = |run: RunId| update_of(layout::tally(run));
        let counts_update = |seller, counts: &ProductCounts| {
            update_of(layout::product_counts(seller))
                .expression_attribute_values(":announced", number_value(counts.announced))
                .expression_attribute_values(":unread", number_value(counts.unread))
                .expression_attribute_values(":one", number_value(1))
        };
        let item = TransactWriteItem::builder();
        let item = match action {
            Action::Put { item: attributes, expected, .. } => {
                let (condition, values) = unchanged_since(*expected);
                let put = Put::builder().table_name(&self.0.items.table).set_item(Some(attributes.clone()));
                item.put(put.condition_expression(condition).set_expression_attribute_values(values).build()?)
            }
            Action::Overwrite { item: attributes } => {
                item.put(Put::builder().table_name(&self.0.items.table).set_item(Some(attributes.clone())).build()?)
            }
            Action::Delete { key, expected } => {
                let (condition, values) = expected.map(|revision| unchanged_since(Some(revision))).unzip();
                let delete = Delete::builder().table_name(&self.0.items.table).set_key(Some(key.clone().into_item()));
                item.delete(
                    delete
                        .set_condition_expression(condition.map(str::to_owned))
                        .set_expression_attribute_values(values.flatten())
                        .build()?,
                )
            }
            Action::CountText { hash, step, dropped_at } => {
                let update = update_of(layout::text_uses(*hash))
                    .expression_attribute_values(":step", number_value(step))
                    .expression_attribute_values(":rev", revision.value());
                let update = match dropped_at {
                    None => update.update_expression("ADD uses :step SET rev = :rev"),
                    Some(time) => update
                        .update_expression("ADD uses :step SET rev = :rev, ipk = :ipk, isk = :isk")
                        .expression_attribute_values(":ipk", AttributeValue::S(layout::DROPPED_TEXTS.to_owned()))
                        .expression_attribute_values(":isk", AttributeValue::S(layout::sortable(*time))),
                };
                item.update(update.build()?)
            }
            Action::Check { key, expected } => {
                let (condition, values) = unchanged_since(*expected);
                let check =
                    ConditionCheck::builder().table_name(&self.0.items.table).set_key(Some(key.clone().into_item()));
                item.condition_check(
                    check.condition_expression(condition).set_expression_attribute_values(values).build()?,
                )
            }
            Action::Count { run, step } => {
                let moved = || counters(step).into_iter().filter(|&(_, count)| count != 0);
                let additions: Vec<_> = moved().map(|(name, _)| format!("{name} :{name}")).collect();
                let values = moved().map(|(name, count)| (format!(":{name}"), number_value(count))).collect();
                let update = tally_update(*run).update_expression(format!("ADD {}", additions.join(", ")));
                item.update(update.set_expression_attribute_values(Some(values)).build()?)
            }
            Action::CountProducts { seller, step } => item.update(
                counts_update(seller, step)
                    .update_expression("ADD announced :announced, unread :unread, steps :one")
                    .build()?,
            ),
            Action::SetProductCounts { seller, counts, steps } => item.update(
                counts_update(seller, counts)
                    .update_expression("SET announced = :announced, unread = :unread, is_exact = :one")
                    .condition_expression("attribute_not_exists(steps) OR steps = :steps")
                    .expression_attribute_values(":steps", number_value(steps))
                    .build()?,
            ),
            Action::Settle { run, tally, expires_at } => item.update(
                tally_update(*run)
                    .update_expression("SET #ttl = :ttl REMOVE ipk, isk")
                    .condition_expression("attribute_exists(ipk) AND tasks = :tasks AND ended = :ended")
                    .expression_attribute_names("#ttl", "ttl")
                    .expression_attribute_values(":ttl", number_value(expires_at))
                    .expression_attribute_values(":tasks", number_value(tally.total))
                    .expression_attribute_values(":ended", number_value(tally.completed))
                    .build()?,
            ),
        };
        Ok(item.build())
    }
}

fn unchanged_since(expected: Option<Revision>) -> (&'static str, Option<Item>) {
    match expected {
        Some(revision) => ("rev = :rev", Some(Item::from([(":rev".into(), revision.value())]))),
        None => ("attribute_not_exists(pk)", None),
    }
}

fn why_cancelled(error: SdkError<TransactWriteItemsError>) -> Result<Attempt, StoreError> {
    let codes: Vec<_> = match error.as_service_error() {
        Some(TransactWriteItemsError::TransactionCanceledException(cancelled)) => {
            cancelled.cancellation_reasons().iter().filter_map(|reason| reason.code()).collect()
        }
        Some(TransactWriteItemsError::TransactionInProgressException(_)) => return Ok(Attempt::Collided),
        _ => Vec::new(),
    };
    if codes.contains(&"ConditionalCheckFailed") {
        Ok(Attempt::ConditionFailed)
    } else if codes
        .iter()
        .any(|&code| matches!(code, "TransactionConflict" | "ThrottlingError" | "ProvisionedThroughputExceeded"))
    {
        Ok(Attempt::Collided)
    } else {
        Err(error.into())
    }
}
