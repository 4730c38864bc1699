//! Selling: the offer that the shop's rules make of a product, and the units that its customers have reserved.
//!
//! This reads products, and the catalogue knows nothing of it. An offer is worked out afresh whenever one of its inputs
//! changes, and compared with the one last announced, so there is no second copy of the stock to keep in step.

#![allow(unused_qualifications, reason = "utoipa's derives spell out paths")]

mod basket;
mod condition;
mod names;
mod offer;
mod overrides;
mod preview;
mod pricing;
mod purchase;
mod reservation;
mod rules;
mod sale;
mod terms;
mod units;

pub use basket::{Basket, LineRefusal, OrderLine, ReservedLine};
pub use condition::Condition;
pub use offer::{Offer, OfferOption, Withheld};
pub use overrides::Overrides;
pub use preview::{OfferPreview, PriceMove};
pub use purchase::{PurchaseOutlook, Risk};
pub use reservation::{Reservation, ReservationState, ReservationStatus};
pub use rules::{Margin, OfferRules, ValidRules};
pub use sale::{Sale, SaleState};
pub use terms::{SellingTerms, SellingTermsState};
pub use units::{ReservedUnits, Size, Stage};
