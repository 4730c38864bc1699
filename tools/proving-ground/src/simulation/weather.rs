//! How the marketplace and the receiver misbehave: in ways that pass, and in ways that last.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use chrono::TimeDelta;
use crawler_domain::Time;
use crawler_engine::DeliveryError;
use crawler_marketplace::{DEFAULT_MINISHOP_PATH, OTHER_MINISHOP_PATH};
use crawler_simulator::{Quirks, Route, Trouble};
use parking_lot::Mutex;

use crate::{
    World,
    faults::{happens, pick},
};

/// Settles what is not known about the real marketplace, for one seed.
pub(super) fn draw_unknowns(quirks: &mut Quirks) {
    let paths = [DEFAULT_MINISHOP_PATH, DEFAULT_MINISHOP_PATH, OTHER_MINISHOP_PATH, OTHER_MINISHOP_PATH, "/withdrawn"];
    pick(&paths).clone_into(&mut quirks.minishop_path);
    quirks.first_page = fastrand::usize(0..=1);
    quirks.largest_page = pick(&[3, 5, 40, 500]);
    quirks.missing_page_status = pick(&[None, None, Some(404)]);
    quirks.lists_sold_out = fastrand::bool();
    quirks.oversells = fastrand::bool();
    quirks.has_cache = happens(0.4);
    match fastrand::u8(..7) {
        0 | 1 => quirks.gone_status = 404,
        2 => quirks.gone_status = 410,
        3 => quirks.gone_status = pick(&[400, 500]),
        4 | 5 => quirks.gone_body = Some(r#"{"moduleList":[]}"#.to_owned()),
        _ => quirks.gone_redirect = Some("/".to_owned()),
    }
}

/// What is wrong with single products.
#[derive(Default)]
pub(super) struct Defects {
    /// Requests that always get this status.
    pub(super) broken: Vec<(Route, u16)>,
    /// Products whose options may answer `[]` once, falsely. A first read cannot be doubted, so these have been
    /// announced, and have neither left nor moved.
    pub(super) may_flicker: BTreeSet<u64>,
}

impl Defects {
    fn answer(&self, route: &Route) -> Option<Trouble> {
        self.broken.iter().find(|(broken, _)| broken == route).map(|&(_, status)| Trouble::Status(status))
    }

    fn flicker(&mut self, route: &Route) -> Option<Trouble> {
        let Route::Options { item } = route else { return None };
        (happens(0.1) && self.may_flicker.remove(item)).then(|| Trouble::Body("[]".to_owned()))
    }
}

pub(super) fn change(world: &World, defects: Arc<Mutex<Defects>>) {
    let mut market = world.market();
    market.quirks.reordered = fastrand::bool();
    market.quirks.prices_as_numbers = fastrand::bool();
    market.quirks.respelt = fastrand::bool();
    market.quirks.price_key = if happens(0.1) { "salePrice" } else { "price" }.to_owned();
    if happens(0.2) {
        market.expire_tokens();
    }
    let (trouble, refusal) = (pick(&[0.0, 0.0, 0.03, 0.15, 1.0]), pick(&[0.0, 0.0, 0.3, 0.6, 1.0]));
    if happens(0.3) {
        market.empty_cache();
    }
    let old_copies = pick(&[0.0, 0.1, 0.6]);
    market.make_trouble(move |route, now| {
        let mut defects = defects.lock();
        let passing = happens(trouble).then(|| bad_answer(route, now));
        let passing = passing.or_else(|| defects.answer(route));
        passing.or_else(|| happens(old_copies).then_some(Trouble::OldCopy)).or_else(|| defects.flicker(route))
    });
    let is_unreachable = happens(0.2);
    world.receiver.answer_with(move |_| match happens(refusal) {
        true if is_unreachable => Err(DeliveryError::Unreachable("injected".to_owned())),
        true => Err(DeliveryError::Refused("injected".to_owned())),
        false => Ok(()),
    });
}

/// Leaves only what lasts: the broken products, and a renamed price key.
pub(super) fn clear(world: &World, defects: Arc<Mutex<Defects>>) {
    world.market().make_trouble(move |route, _| defects.lock().answer(route));
    world.receiver.accept_all();
}

fn bad_answer(route: &Route, now: Time) -> Trouble {
    match fastrand::u8(..16) {
        0 => Trouble::Status(429),
        1 => Trouble::RetryAfterSeconds(fastrand::u32(1..200)),
        2 => Trouble::RetryAfterDate(now + TimeDelta::seconds(fastrand::i64(1..200))),
        3 => Trouble::Status(403),
        4 => Trouble::Body("<html>점검 중입니다</html>".to_owned()),
        5 => Trouble::Body("{}".to_owned()),
        6 => Trouble::Truncated,
        7 => Trouble::Slow(Duration::from_secs(fastrand::u64(1..40))),
        8 => Trouble::Redirect(pick(&["/login", "https://elsewhere.example/"]).to_owned()),
        9 => Trouble::Status(401),
        // A detail's 404 is believed, so it is the one lie that the marketplace does not tell.
        10 if !matches!(route, Route::Detail { .. }) => Trouble::Status(404),
        11 => Trouble::Maintenance(fastrand::u32(1..200)),
        _ => Trouble::Status(pick(&[500, 502, 503])),
    }
}
