//! The four functions' types in one place, as a test reaches for them.

use std::sync::Arc;

use crawler_domain::Time;
use crawler_engine::{
    Admin, Archive, Checker, Checkout, Context, Deliverer, Feed, Fetcher, Janitor, JobRunner, Limiter, OrderWatch,
    Outlets, Queries, Queue, Relay, Rules, Scheduler, Vault, Worker,
};
use crawler_marketplace::Transport;
use crawler_store::Store;

pub struct Crawler {
    pub admin: Admin,
    pub checker: Arc<Checker>,
    pub checkout: Checkout,
    pub feed: Feed,
    pub queries: Queries,
    pub relay: Relay,
    pub worker: Worker,
    pub context: Context,
}

impl Crawler {
    pub(crate) fn new<C>(context: Context, cloud: &Arc<C>, outlets: &Outlets) -> Self
    where
        C: Transport + Limiter + Queue + Rules + Archive + 'static,
    {
        let fetcher = || Fetcher::new(context.clone(), cloud.clone(), cloud.clone(), Vault::new([7; 32]));
        let queries = || Queries::new(&context, cloud.clone(), outlets.default_kind());
        let checker = Arc::new(Checker::new(context.clone(), fetcher(), cloud.clone()));
        Self {
            admin: Admin::new(context.clone(), cloud.clone(), outlets.clone()),
            queries: queries(),
            feed: Feed::new(context.clone()),
            relay: Relay {
                scheduler: Scheduler::new(context.clone(), cloud.clone(), cloud.clone(), cloud.clone()),
                deliverer: Deliverer::new(context.clone(), outlets.clone(), queries()),
                jobs: JobRunner::new(context.clone()),
                janitor: Janitor::new(context.clone()),
                orders: OrderWatch::new(context.clone()),
            },
            worker: Worker::new(context.clone(), fetcher(), cloud.clone()),
            checkout: Checkout::new(context.clone(), checker.clone()),
            checker,
            context,
        }
    }

    pub fn store(&self) -> &Store {
        &self.context.store
    }

    pub fn now(&self) -> Time {
        self.context.now()
    }
}
