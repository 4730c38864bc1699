use std::{collections::BTreeMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use crawler_contract::{Event, EventType, Product};
use crawler_domain::Time;
use crawler_engine::{DeliveryError, Destination};
use parking_lot::Mutex;

use crate::Faults;

type Answer = Box<dyn FnMut(&Event) -> Result<(), DeliveryError> + Send>;

#[derive(Clone)]
pub struct Attempt {
    pub at: Time,
    pub event: Event,
    pub accepted: bool,
}

/// A shop's end of the webhook.
pub struct Receiver {
    attempts: Mutex<Vec<Attempt>>,
    answer: Mutex<Answer>,
    faults: Arc<Mutex<Faults>>,
}

impl Receiver {
    pub(crate) fn new(faults: Arc<Mutex<Faults>>) -> Self {
        Self { attempts: Mutex::default(), answer: Mutex::new(Box::new(|_| Ok(()))), faults }
    }

    pub fn answer_with(&self, answer: impl FnMut(&Event) -> Result<(), DeliveryError> + Send + 'static) {
        *self.answer.lock() = Box::new(answer);
    }

    pub fn accept_all(&self) {
        self.answer_with(|_| Ok(()));
    }

    pub fn attempts(&self) -> Vec<Attempt> {
        self.attempts.lock().clone()
    }

    /// The attempts since the last call, which are then forgotten.
    pub fn take_attempts(&self) -> Vec<Attempt> {
        std::mem::take(&mut self.attempts.lock())
    }

    /// The catalogue of a shop that keeps each product's highest version.
    pub fn catalogue(&self) -> BTreeMap<u64, Product> {
        let mut accepted: Vec<_> =
            self.attempts().into_iter().filter(|attempt| attempt.accepted).map(|attempt| attempt.event).collect();
        accepted.sort_by_key(|event| event.data.version);
        let latest: BTreeMap<_, _> = accepted.into_iter().map(|event| (event.data.product.item_no, event)).collect();
        latest
            .into_iter()
            .filter(|(_, event)| event.kind != EventType::ProductRemoved)
            .map(|(item, event)| (item, event.data.product))
            .collect()
    }
}

#[async_trait]
impl Destination for Receiver {
    async fn deliver(&self, event: &Event, now: Time) -> Result<String, DeliveryError> {
        let answer = (self.answer.lock())(event);
        self.attempts.lock().push(Attempt { at: now, event: event.clone(), accepted: answer.is_ok() });
        tokio::time::sleep(Duration::from_millis(fastrand::u64(20..200))).await;
        let faults = *self.faults.lock();
        faults.maybe_crash_or_stall().await;
        answer.map(|()| "accepted".to_owned())
    }
}
