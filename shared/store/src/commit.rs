//! Sends a transaction to the table.

use crate::{
    Action, Condition, Revision, StoreError, TableError, Transaction, records_by_key::RecordsByKey, retry::delays,
    spills::Spills,
};

const MAX_TRIES: usize = 10;

pub(crate) async fn commit(records: &RecordsByKey, transaction: Transaction) -> Result<Revision, StoreError> {
    let revision = transaction.revision;
    let mut actions = transaction.into_actions(records.history)?;
    if actions.is_empty() {
        return Ok(revision);
    }
    for action in &mut actions {
        if let Action::Put(item, _) = action {
            Spills(&*records.table).spill_if_large(item).await?;
        }
    }
    for delay in delays(MAX_TRIES) {
        match records.table.write(&actions).await {
            Ok(()) => return Ok(revision),
            Err(TableError::ConditionFailed) if was_committed(records, &actions, revision).await? => {
                return Ok(revision);
            }
            Err(TableError::Collided) => tokio::time::sleep(delay).await,
            Err(error) => return Err(error.into()),
        }
    }
    Err(StoreError::Unavailable(format!("a write collided with other transactions {MAX_TRIES} times")))
}

/// When a reply is lost, the client's retry fails its condition against the write's own first success.
async fn was_committed(records: &RecordsByKey, actions: &[Action], revision: Revision) -> Result<bool, StoreError> {
    let Some(put) = actions.iter().find(|action| matches!(action, Action::Put(_, Condition::Revision(_)))) else {
        return Ok(false);
    };
    Ok(records.table.get(put.key()).await?.and_then(|item| item.revision) == Some(revision))
}
