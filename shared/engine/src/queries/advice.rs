//! How much each kind of problem matters, and what to do about it.

use crawler_contract::{ProblemDetails, ProblemKind, Severity, WaitReason};
use crawler_domain::Pool;

pub(super) fn severity(kind: ProblemKind) -> Severity {
    match kind {
        ProblemKind::AllowanceTooSmall
        | ProblemKind::EmptySeller
        | ProblemKind::FailingProducts
        | ProblemKind::MarketplaceDown
        | ProblemKind::Overcommitted
        | ProblemKind::UnreadableData => Severity::Warning,
        ProblemKind::FailedRun
        | ProblemKind::FailedSchedule
        | ProblemKind::FailingDeliveries
        | ProblemKind::HeldPrices
        | ProblemKind::HeldRemovals
        | ProblemKind::LimiterUnreachable
        | ProblemKind::LongPause
        | ProblemKind::NoAgents
        | ProblemKind::Restored
        | ProblemKind::SilentRelay
        | ProblemKind::StaleSeller
        | ProblemKind::StorageTrouble
        | ProblemKind::SellerAway
        | ProblemKind::OrderAtRisk
        | ProblemKind::SilentReader
        | ProblemKind::UnwatchedProducts => Severity::Critical,
    }
}

const WHILE_REFUSED: &str = "Nothing is read meanwhile. It carries on by itself once the marketplace answers; after repeated 429s, \
                             lower the request limits.";
const WHILE_DOWN: &str = "Nothing is read meanwhile. It carries on by itself once the marketplace answers. If its site opens in a \
                          browser, look at the crawler's network and its marketplace URL.";
const WITHOUT_AGENTS: &str = "Nothing is read meanwhile. A suspension ends by itself; a block must be lifted.";

pub(super) fn advice(kind: ProblemKind, details: &ProblemDetails) -> &'static str {
    match kind {
        ProblemKind::LongPause if matches!(details, ProblemDetails::LongRefusal { .. }) => WHILE_REFUSED,
        ProblemKind::LongPause | ProblemKind::MarketplaceDown => WHILE_DOWN,
        ProblemKind::FailedRun => {
            "Nothing was removed, but prices may be old. Mend the cause, then crawl the seller again."
        }
        ProblemKind::StaleSeller => {
            "Prices may be old, and products that are gone stay on sale. Look for a pause or a backlog, and at the last \
             run's warnings."
        }
        ProblemKind::HeldRemovals => {
            "Each stays on sale only while its own page confirms it. Look at the seller on the marketplace, and confirm \
             if they are gone. If they return, the hold ends by itself."
        }
        ProblemKind::HeldPrices => {
            "Your shop has the old price where one fell, and does not sell the others. Look at them on the marketplace, \
             and confirm those that are meant. If the marketplace takes them back, the hold ends by itself."
        }
        ProblemKind::UnwatchedProducts => {
            "Your shop goes on selling them, whatever happens on the marketplace. Give the seller an active schedule, or \
             retire it."
        }
        ProblemKind::SellerAway => {
            "Its products are still on sale in your shop, but checks answer UNKNOWN. Ask the seller whether it ships, and \
             retire it if not. The problem ends when a product's page shows it as active again."
        }
        ProblemKind::FailingDeliveries => {
            "Your shop is missing changes. Waiting events go out by themselves once the receiver works; failed ones must \
             be replayed."
        }
        ProblemKind::UnreadableData => {
            "Your shop may have an old price or stock for them. The run's warnings name the fields, and the problem ends \
             once they can be read."
        }
        ProblemKind::FailingProducts => {
            "Their stock is unknown, so check them on the marketplace before you sell one. They are asked for less and \
             less often, and a refresh or a crawl asks at once."
        }
        ProblemKind::EmptySeller => {
            "Its id may be mistyped. Compare it with the handle in the shop's address on the marketplace."
        }
        ProblemKind::FailedSchedule => "The seller is not crawled. Mend the cause, then activate the schedule.",
        ProblemKind::AllowanceTooSmall => "Some of its stock is read later than promised. Raise its daily requests.",
        ProblemKind::Overcommitted => {
            "Sellers are read less often than they are set to be. Lower their daily requests, lengthen their \
             intervals, or put large ones in adaptive mode with a smaller allowance."
        }
        ProblemKind::NoAgents => match details {
            ProblemDetails::NoAgents { suspended: 0, .. } => "Nothing is read until an admin lifts a block.",
            ProblemDetails::NoAgents { blocked: 0, .. } => "Nothing is read meanwhile. A suspension ends by itself.",
            _ => WITHOUT_AGENTS,
        },
        ProblemKind::LimiterUnreachable => "Nothing is read meanwhile. Check the cache and its security group.",
        ProblemKind::SilentRelay => {
            "Nothing is read or delivered. Check that the one-minute rule is on, and read the relay's log."
        }
        ProblemKind::StorageTrouble => {
            "Changes may go unnoticed. If the disk is full, free some space; if the database is damaged, restore a backup."
        }
        ProblemKind::OrderAtRisk => {
            "A customer has paid for something that may no longer be had, or only at a loss. Buy it elsewhere and mark it \
             as purchased, or refund the customer and cancel the order."
        }
        ProblemKind::SilentReader => {
            "That shop is missing changes, and may sell what is gone. Start its reader again, or delete the reader if it is \
             no longer used."
        }
        ProblemKind::Restored => {
            "Your shop may hold changes that the restored data knows nothing of. A resync announces every product as it \
             is now."
        }
    }
}

pub(super) fn while_waiting(reason: WaitReason, pool: &Pool) -> &'static str {
    match reason {
        WaitReason::Paused => "Nothing is read until crawling is resumed.",
        WaitReason::Marketplace if pool.pause.as_ref().is_some_and(|pause| pause.is_outage) => WHILE_DOWN,
        WaitReason::Marketplace => WHILE_REFUSED,
        WaitReason::Agents => WITHOUT_AGENTS,
        WaitReason::Retry => "It is tried again by itself. If it keeps failing, see whether the marketplace is down.",
        WaitReason::Budget => "It carries on by itself as the hour's requests come free.",
    }
}
