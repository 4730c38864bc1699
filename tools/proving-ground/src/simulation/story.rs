//! Checks every field of each of a product's events against what was true.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use crawler_contract::{Event, EventType, Product};
use crawler_domain::{Time, UnlistedReason};
use serde_json::{Value, json};

use super::{
    changes,
    history::{History, State, true_time},
};
use crate::Attempt;

/// These have checks of their own. Every other field must show a value that it had, and never go back in time.
const SPECIAL_FIELDS: [&str; 6] = ["offer", "productId", "listed", "unlistedReason", "soldOut", "totalStock"];

/// `first_attempts` has the first attempt at each version, in order. What it says must have been true by then.
pub(super) fn check<'a>(first_attempts: impl Iterator<Item = &'a Attempt>, item: u64, history: &History) -> Result<()> {
    let mut story = Story { history, places: BTreeMap::new(), previous: None, rests_on_detail: false };
    for Attempt { event, at, .. } in first_attempts {
        story
            .add(event, true_time(event.timestamp, *at), history.until(item, *at))
            .with_context(|| format!("version {}", event.data.version))?;
    }
    Ok(())
}

struct Story<'a> {
    history: &'a History,
    /// For each field, the earliest state that the events so far can have shown last.
    places: BTreeMap<String, usize>,
    previous: Option<&'a Event>,
    /// It has been listed again on the word of its detail, which says nothing of the listing.
    rests_on_detail: bool,
}

impl<'a> Story<'a> {
    fn add(&mut self, event: &'a Event, made_at: Time, states: &[State]) -> Result<()> {
        let shown = &event.data.product;
        self.check_kind(event, made_at, states)?;
        self.check_fields(shown, states)?;
        self.check_stock(shown, states)?;
        self.check_listed(shown, states)?;
        self.previous = Some(event);
        Ok(())
    }

    fn check_kind(&self, event: &Event, made_at: Time, states: &[State]) -> Result<()> {
        let shown = &event.data.product;
        let id = self.previous.map_or(&shown.product_id, |previous| &previous.data.product.product_id);
        let keeps_seller = self.previous.is_some_and(|previous| previous.data.product.seller_id == shown.seller_id);
        ensure!(!keeps_seller || *id == shown.product_id, "its productId changed");
        let held = self.previous.filter(|previous| keeps_seller && previous.kind != EventType::ProductRemoved);
        match (event.kind, held) {
            (EventType::ProductUpdated, Some(held)) => return changes::check(&held.data.product, &event.data),
            (EventType::ProductRemoved, Some(_)) => self.check_removal(event, made_at, states)?,
            // A resync repeats a removal.
            (EventType::ProductRemoved, None) if keeps_seller => {}
            (EventType::ProductCreated, _) => {}
            (kind, _) => bail!("{kind:?} is about a product that the receiver does not hold"),
        }
        ensure!(event.data.changes.is_empty(), "it is no update, yet it has changes");
        Ok(())
    }

    /// It must have been gone when its detail was asked for, not merely at some time before.
    fn check_removal(&self, event: &Event, made_at: Time, states: &[State]) -> Result<()> {
        let seller = &event.data.product.seller_id;
        let recent = &states[states.partition_point(|state| state.since <= made_at).saturating_sub(1)..];
        let is_confirmed = self.history.confirmed_at.is_some_and(|at| at <= made_at);
        let is_gone = |state: &State| {
            state.product.as_ref().is_none_or(|real| real.seller_id != *seller || (is_confirmed && !real.listed))
        };
        ensure!(recent.iter().any(is_gone), "it was announced as removed while its seller had it");
        Ok(())
    }

    fn check_listed(&mut self, shown: &Product, states: &[State]) -> Result<()> {
        ensure!(shown.listed == shown.unlisted_reason.is_none(), "its unlistedReason does not agree with listed");
        let is_right = if shown.unlisted_reason == Some(UnlistedReason::PriceHeld) {
            states.iter().filter_map(|state| state.product.as_ref()).any(|real| real.price > shown.price)
        } else {
            let was = self.previous.and_then(|previous| previous.data.product.unlisted_reason);
            // A product whose removal is held is unlisted as missing, and its detail can list that one again too.
            self.rests_on_detail |= matches!(was, Some(UnlistedReason::Gone | UnlistedReason::Missing));
            let has_detail =
                |state: &State| state.product.as_ref().is_some_and(|real| real.seller_id == shown.seller_id);
            let may_rest_on_detail = shown.listed && self.rests_on_detail;
            self.advance("listed", states, |state| {
                agrees_on_listing(state, shown) || (may_rest_on_detail && has_detail(state))
            })
        };
        ensure!(is_right, "listed: {} is invented or out of date", shown.listed);
        Ok(())
    }

    fn check_fields(&mut self, shown: &Product, states: &[State]) -> Result<()> {
        let Value::Object(fields) = json!(shown) else { bail!("a product is an object") };
        let real: Vec<_> = states.iter().map(|state| json!(state.product)).collect();
        let mut fields: Vec<_> = fields.iter().filter(|(field, _)| !SPECIAL_FIELDS.contains(&field.as_str())).collect();
        // A wrong seller comes first, since it explains whatever else is wrong.
        fields.sort_by_key(|(field, _)| *field != "sellerId");
        for (field, value) in fields {
            let is_right = |real: &Value| real.get(field) == Some(value);
            ensure!(self.advance(field, &real, is_right), "{field}: {value} is invented or out of date");
        }
        Ok(())
    }

    /// In doubt a product may stay sold out. It goes back on sale only if it truly had stock again.
    fn check_stock(&mut self, shown: &Product, states: &[State]) -> Result<()> {
        let real = || states.iter().filter_map(|state| state.product.as_ref());
        // Only the detail shows that a product is marked as sold out, and that may not have been read since.
        let has_stock = |real: &Product| !shown.sold_out && !real.options.is_empty() && real.total_stock > Some(0);
        let agrees = |state: &State| {
            state.product.as_ref().is_some_and(|real| real.sold_out == shown.sold_out || has_stock(real))
        };
        let is_right = self.advance("soldOut", states, agrees) || (shown.sold_out && real().any(|real| real.sold_out));
        ensure!(is_right, "soldOut: {} is invented or out of date", shown.sold_out);
        if shown.options.is_empty() {
            ensure!(real().any(|real| real.total_stock == shown.total_stock), "its totalStock is invented");
        } else {
            let total: u64 = shown.options.iter().map(|option| u64::from(option.stock)).sum();
            ensure!(shown.total_stock == Some(total), "its totalStock is not that of its options");
            ensure!(total > 0 || shown.sold_out, "it has no stock, yet it is not sold out");
        }
        Ok(())
    }

    /// Moves a field's place to the next state that fits, and says whether there is one.
    fn advance<T>(&mut self, field: &str, states: &[T], fits: impl Fn(&T) -> bool) -> bool {
        let place = self.places.entry(field.to_owned()).or_default();
        let ahead = states.iter().skip(*place).position(fits);
        *place += ahead.unwrap_or_default();
        ahead.is_some()
    }
}

/// Another seller's item may be in a mini-shop that lags, or in a search by its name. Either answer is true of those.
fn agrees_on_listing(state: &State, shown: &Product) -> bool {
    match state.product.as_ref().filter(|real| real.listed) {
        Some(real) if real.seller_id == shown.seller_id => shown.listed,
        Some(real) if real.name.contains(&shown.seller_id) => true,
        Some(_) if state.also_listed_by.as_ref() == Some(&shown.seller_id) => true,
        _ => !shown.listed,
    }
}
