//! A customer's basket, from checkout until staff have bought it from the seller.
//!
//! A reservation and the products that it keeps units of are written in one transaction, each conditional on what was
//! read. That is all that keeps two baskets from getting one unit, so it holds between any number of instances.

mod checkout;
mod records;
mod verdict;
mod view;
mod watch;

pub use checkout::Checkout;
pub(crate) use view::reservation_view;
pub use watch::OrderWatch;
