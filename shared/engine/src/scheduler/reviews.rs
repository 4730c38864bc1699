//! Looks at the sellers that the index names: starts their sweeps, and notes when each next needs looking at.

use chrono::TimeDelta;
use crawler_domain::{Review, RunId, SellerId, Time};
use crawler_store::{ReviewTotals, Transaction};

use crate::{
    Context, Deadline, RunStarter,
    error::{Result, retrying},
    queries::seller_problems,
    seller_records::{ReviewState, SellerRecords},
};

const TIME_FOR_A_SELLER: TimeDelta = TimeDelta::seconds(1);

pub struct SellerReviews {
    pub(super) context: Context,
    pub(super) starter: RunStarter,
}

impl SellerReviews {
    /// Returns the sweeps that it started. One seller's trouble holds up no other.
    pub async fn start_due_sweeps(&self, deadline: &Deadline) -> Result<Vec<RunId>> {
        let store = &self.context.store;
        let began_at = self.context.now();
        let all = ReviewState::load(store).await?.all_if_unindexed(store).await?;
        let is_of_all = all.is_some();
        let sellers = match all {
            Some(all) => all,
            None => store.sellers().due_for_review(began_at).await?,
        };

        let mut started = Vec::new();
        let mut failure = None;
        for seller in &sellers {
            if !deadline.is_after(self.context.now() + TIME_FOR_A_SELLER) {
                return Ok(started);
            }
            match retrying(|| self.review(seller)).await {
                Ok(run) => started.extend(run),
                Err(error) => failure = Some(error),
            }
        }
        if is_of_all && failure.is_none() {
            store.update(&(), |totals: &mut ReviewTotals| totals.all_reviewed_at = Some(began_at)).await?;
        }
        failure.map_or(Ok(started), Err)
    }

    async fn review(&self, id: &SellerId) -> Result<Option<RunId>> {
        let store = &self.context.store;
        let Some(records) = SellerRecords::find(store, id).await? else { return Ok(None) };
        let mut state = ReviewState::load(store).await?;
        let now = self.context.now();
        let has_problems = !seller_problems(&records, state.restored_at, now).is_empty();
        let planned = records.daily_requests();
        let unwatched_from = records.unwatched_from();
        let SellerRecords { seller, schedule, mut activity, .. } = records;
        let review = Review {
            sweep_at: schedule.as_ref().and_then(|schedule| activity.next_sweep_at(&seller, schedule, now)),
            problem_at: if has_problems {
                Some(Time::UNIX_EPOCH)
            } else {
                schedule.as_ref().and_then(|schedule| activity.stale_after(schedule)).or(unwatched_from)
            },
        };
        let mut transaction = Transaction::default();
        if (activity.review, activity.planned_requests) != (Some(review), planned) {
            state.add_planned(&mut transaction, activity.planned_requests, planned);
            activity.note_review(review, planned);
            transaction.put(&activity);
        }
        let due = schedule.filter(|schedule| activity.is_sweep_due(&seller, schedule, now));
        let run = due
            .map(|schedule| self.starter.open_scheduled(&mut transaction, &seller, &mut activity, &schedule))
            .transpose()?;
        store.commit(transaction).await?;
        Ok(run)
    }
}
