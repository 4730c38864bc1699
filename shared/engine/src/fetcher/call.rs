//! What the fetcher is given, and what it gives back.

use bytes::Bytes;
use chrono::TimeDelta;
use crawler_domain::{RequestClass, RequesterId, Setback, TaskType, Time};
use crawler_store::{Found, Reads, StoreError};

use crate::{Deadline, EngineError};

pub struct Caller<'a> {
    pub id: RequesterId,
    /// The endpoint that it reads.
    pub kind: TaskType,
    pub class: RequestClass,
    pub limit: TimeLimit<'a>,
    pub guard: Option<&'a dyn Guard>,
}

#[derive(Clone, Copy)]
pub enum TimeLimit<'a> {
    /// No request starts unless it has its whole time-out before this, and none waits long for a turn.
    Work(&'a Deadline),
    /// Somebody is waiting. It waits for a turn until this time, and a request is cut off at it.
    Answer(Time),
}

/// A caller's last word before each request. It is asked after the grant, so that it stops even a read that was
/// already waiting, and its keys are read in the same round trip as the fetcher's own.
pub trait Guard: Sync {
    fn add_keys(&self, reads: Reads) -> Reads;

    fn still_wants_it(&self, found: &Found) -> Result<bool, StoreError>;
}

pub struct Fetched<T> {
    /// Every request that was sent, tokens and redirects included, whatever the result.
    pub requests: u32,
    pub result: Result<Answer<T>, FetchError>,
}

pub struct Answer<T> {
    /// What the body says, and the body; or nothing, if there is no such thing.
    pub content: Option<(T, Bytes)>,
    /// When the request left.
    pub asked_at: Time,
    /// How long a cache had kept the response.
    pub age: TimeDelta,
}

#[derive(Debug)]
pub enum FetchError {
    Setback(Setback),
    /// A 200 with this body, which could not be understood.
    Unreadable(Setback, Bytes),
    /// robots.txt forbids it. The text names the setting that overrides that.
    Disallowed(String),
    /// A request was cut off, because the caller could wait no longer.
    OutOfTime,
    /// The caller's guard no longer wants it.
    Withdrawn,
    Engine(EngineError),
}

impl From<Setback> for FetchError {
    fn from(setback: Setback) -> Self {
        Self::Setback(setback)
    }
}

impl<E: Into<EngineError>> From<E> for FetchError {
    fn from(error: E) -> Self {
        Self::Engine(error.into())
    }
}
