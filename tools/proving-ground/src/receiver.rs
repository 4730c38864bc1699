//! Receivers that remember what they were sent, and answer as a test tells them to.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use crawler_contract::{Event, EventType, ProblemNotice, Product};
use crawler_domain::Time;
use crawler_engine::{Clock, Connector, DeliveryError, Message, Outlet, Sent};
use parking_lot::Mutex;
use url::Url;

use crate::{Faults, clock::VirtualClock};

type Answer = Box<dyn FnMut(&Event) -> Result<(), DeliveryError> + Send>;

type Delay = Box<dyn Fn(&Event) -> Duration + Send>;

#[derive(Clone)]
pub struct Attempt {
    pub at: Time,
    pub event: Event,
    pub accepted: bool,
}

/// A shop's end of the webhook.
pub struct Receiver {
    attempts: Mutex<Vec<Attempt>>,
    notices: Mutex<Vec<ProblemNotice>>,
    chat: Mutex<Vec<(Time, String)>>,
    answer: Mutex<Answer>,
    delay: Mutex<Delay>,
    faults: Arc<Mutex<Faults>>,
    clock: VirtualClock,
}

impl Receiver {
    pub(crate) fn new(faults: Arc<Mutex<Faults>>, clock: VirtualClock) -> Self {
        Self {
            attempts: Mutex::default(),
            notices: Mutex::default(),
            chat: Mutex::default(),
            answer: Mutex::new(Box::new(|_| Ok(()))),
            delay: Mutex::new(Box::new(|_| Duration::ZERO)),
            faults,
            clock,
        }
    }

    pub fn answer_with(&self, answer: impl FnMut(&Event) -> Result<(), DeliveryError> + Send + 'static) {
        *self.answer.lock() = Box::new(answer);
    }

    /// Beside the usual fraction of a second.
    pub fn take_time(&self, delay: impl Fn(&Event) -> Duration + Send + 'static) {
        *self.delay.lock() = Box::new(delay);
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

    /// The events accepted since the last call. Every attempt is then forgotten.
    pub fn take_accepted(&self) -> Vec<Event> {
        self.take_attempts().into_iter().filter(|attempt| attempt.accepted).map(|attempt| attempt.event).collect()
    }

    pub fn notices(&self) -> Vec<ProblemNotice> {
        self.notices.lock().clone()
    }

    pub fn chat(&self) -> Vec<(Time, String)> {
        self.chat.lock().clone()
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
impl Outlet for Receiver {
    async fn send(&self, message: Message<'_>, _: Time) -> Sent {
        let now = self.clock.now();
        let (mut answer, mut delay) = (Ok(()), Duration::ZERO);
        match message {
            Message::Event(event) => {
                answer = (self.answer.lock())(event);
                delay = (self.delay.lock())(event);
                self.attempts.lock().push(Attempt { at: now, event: event.clone(), accepted: answer.is_ok() });
            }
            Message::Notice(notice) => self.notices.lock().push(notice.clone()),
            Message::Chat(message) => self.chat.lock().push((now, message.text.clone())),
        }
        tokio::time::sleep(delay + Duration::from_millis(fastrand::u64(20..200))).await;
        let faults = *self.faults.lock();
        faults.maybe_crash_or_stall().await;
        answer.map(|()| "accepted".to_owned()).into()
    }
}

/// The receivers of added destinations, one for each path.
pub(crate) struct Receivers {
    by_path: Mutex<BTreeMap<String, Arc<Receiver>>>,
    faults: Arc<Mutex<Faults>>,
    clock: VirtualClock,
}

impl Receivers {
    pub(crate) fn new(faults: Arc<Mutex<Faults>>, clock: VirtualClock) -> Self {
        Self { by_path: Mutex::default(), faults, clock }
    }

    pub(crate) fn at(&self, path: &str) -> Arc<Receiver> {
        let new = || Arc::new(Receiver::new(self.faults.clone(), self.clock));
        self.by_path.lock().entry(path.to_owned()).or_insert_with(new).clone()
    }
}

impl Connector for Receivers {
    fn webhook(&self, url: Url, _: &[String]) -> Result<Arc<dyn Outlet>, String> {
        Ok(self.at(url.path()))
    }

    fn bus(&self, _: &str) -> Option<Arc<dyn Outlet>> {
        None
    }
}
