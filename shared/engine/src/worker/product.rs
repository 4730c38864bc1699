//! A task that reads one product's detail or options.

use crawler_domain::ItemNo;

use super::{
    interruption::Interruption,
    lease::{Commit, Lease, Step},
    requests::TaskRequests,
};
use crate::recorder::{GONE, MAX_COMMIT_TRIES, Observation, ProductRead, ReadNotes, Recorder};

pub(super) async fn read_product(
    requests: &TaskRequests,
    recorder: &Recorder,
    lease: &mut Lease<'_>,
    item: ItemNo,
) -> Result<(), Interruption> {
    let url = lease.task().request_url.clone();
    let part = lease.task().id.kind();
    let parse = |body: &[u8]| Observation::parse(item, part, body);
    let answer = requests.fetch(lease, url.as_str(), &GONE, parse).await?;
    let mut read = ProductRead::of_task(lease.task(), lease.run(), answer);

    for _ in 0..MAX_COMMIT_TRIES {
        let mut stored = lease.context.store.products().one(&lease.task().seller_id, item).await?;
        let (event, ReadNotes { tally, warnings }) = recorder.apply(&mut stored, &mut read).await?;
        let mut step = Step { tally, warnings, ..Step::default() };
        stored.write_to(&mut step.transaction, event);
        let mut task = lease.task().clone();
        task.complete()?;
        if lease.commit(task, step).await? == Commit::Done {
            return Ok(());
        }
    }
    Err(Interruption::contended())
}
