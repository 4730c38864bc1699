//! How a problem is put together.

use chrono::SecondsFormat;
use crawler_contract::{Problem, ProblemKind};
use crawler_domain::{SellerId, Time};

use super::advice::{advice, severity};

/// The problems of one seller, or of the whole system.
pub(super) struct Findings<'a> {
    pub(super) seller: Option<&'a SellerId>,
    pub(super) problems: Vec<Problem>,
}

impl Findings<'_> {
    /// `command` is what follows `crawlctl`.
    pub(super) fn add(&mut self, kind: ProblemKind, message: String, command: impl AsRef<str>) {
        self.problems.push(problem(kind, self.seller, message, command.as_ref()));
    }
}

pub(super) fn problem(kind: ProblemKind, seller: Option<&SellerId>, message: String, command: &str) -> Problem {
    Problem {
        kind,
        severity: severity(kind),
        seller_id: seller.map(SellerId::to_string),
        destination: None,
        message,
        advice: advice(kind).to_owned(),
        action: format!("crawlctl {command}"),
    }
}

pub(super) fn shown(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}
