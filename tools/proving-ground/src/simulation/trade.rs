//! What sellers do to their catalogues.

use std::{collections::BTreeSet, sync::Arc};

use crawler_domain::OrderLine;
use crawler_simulator::{Catalogue, Item, Route};
use parking_lot::Mutex;

use super::{SELLERS, STRANGER, history::History, weather::Defects};
use crate::{
    World,
    faults::{happens, pick},
};

const PLACEHOLDER: u64 = 999_999_999;

pub(super) struct Trade {
    pub(super) history: History,
    /// Products that left and may return.
    departed: Vec<Item>,
    /// Products that have been offered to `Defects::may_flicker`, or never may be.
    settled: BTreeSet<u64>,
    defects: Arc<Mutex<Defects>>,
}

impl Trade {
    pub(super) fn open(world: &World, large_seller: Option<&str>, defects: Arc<Mutex<Defects>>) -> Self {
        {
            let catalogue = &mut world.market().catalogue;
            for seller in SELLERS.into_iter().chain([STRANGER]) {
                let size = if large_seller == Some(seller) { 60..150 } else { 3..10 };
                catalogue.add(seller, fastrand::usize(size));
            }
            // The search for one seller also finds a registered rival's product and a stranger's.
            for owner in ["plain", STRANGER] {
                let first = catalogue.items.values_mut().filter(|item| item.seller == owner).take(1);
                first.for_each(|item| item.name += " searched");
            }
        }
        let mut history = History::default();
        history.record(world);
        Self { history, departed: Vec::new(), settled: BTreeSet::new(), defects }
    }

    pub(super) fn note_announced(&mut self, world: &World) {
        let announced = world.receiver.catalogue().into_values().filter(|product| !product.options.is_empty());
        let first_seen = announced.map(|product| product.item_no).filter(|&item| self.settled.insert(item));
        self.defects.lock().may_flicker.extend(first_seen);
    }

    pub(super) fn change_something(&mut self, world: &World) {
        self.change(&mut world.market().catalogue, pick(&SELLERS));
        self.history.record(world);
    }

    /// Lowers one product of each seller by a step. Two runs seldom see two steps in a row by chance.
    pub(super) fn lower_a_price(&mut self, world: &World) {
        for seller in SELLERS {
            let catalogue = &mut world.market().catalogue;
            catalogue.items.values_mut().filter(|item| item.seller == seller).take(1).for_each(step_down);
        }
        self.history.record(world);
    }

    /// The shop's staff buy units from the seller.
    pub(super) fn sell(&mut self, world: &World, lines: &[OrderLine]) {
        for line in lines {
            let catalogue = &mut world.market().catalogue;
            let stock =
                catalogue.items.get_mut(&line.item_no.get()).and_then(|item| item.stock.get_mut(&line.option_no?));
            stock.into_iter().for_each(|stock| *stock = stock.saturating_sub(line.quantity));
        }
        self.history.record(world);
    }

    pub(super) fn let_listings_catch_up(&mut self, world: &World) {
        world.market().catalogue.items.values_mut().for_each(|item| item.also_listed_by = None);
        self.history.record(world);
    }

    fn change(&mut self, catalogue: &mut Catalogue, seller: &str) {
        let own: Vec<_> =
            catalogue.items.values().filter(|item| item.seller == seller).map(|item| item.item_no).collect();
        // A few products take most of the changes, so that their versions queue behind each other.
        let chosen = fastrand::choice(own.iter().take(pick(&[1, 2, 200])));
        match (fastrand::u8(..60), chosen.and_then(|item| catalogue.items.get_mut(item))) {
            (0..36, Some(item)) => edit(item),
            (36..41, Some(item)) => {
                self.unsettle(item.item_no);
                let former = std::mem::replace(&mut item.seller, pick(&[&SELLERS[..], &[STRANGER]].concat()).into());
                item.also_listed_by = happens(0.6).then_some(former);
            }
            (41..43, Some(item)) => {
                let route = pick(&[Route::Detail { item: item.item_no }, Route::Options { item: item.item_no }]);
                self.defects.lock().broken.push((route, pick(&[400, 500])));
            }
            (43..47, Some(item)) => {
                let item = item.item_no;
                self.withdraw(catalogue, &[item]);
            }
            (47, _) => self.withdraw(catalogue, &own),
            (48, _) => reprice(catalogue, seller, |price| (price / 10).max(10)),
            (49, _) => reprice(catalogue, seller, |price| price * 10),
            (50..54, _) => catalogue.items.extend(self.departed.drain(..).map(|item| (item.item_no, item))),
            (54, _) => catalogue.items.values_mut().for_each(|item| item.also_listed_by = None),
            _ => {
                let new = catalogue.add(seller, 1)[0];
                if let Some(item) = catalogue.items.get_mut(&new).filter(|_| happens(0.3)) {
                    set_price(item, item.price / 10);
                }
            }
        }
    }

    fn withdraw(&mut self, catalogue: &mut Catalogue, items: &[u64]) {
        for &item in items {
            self.unsettle(item);
            self.departed.extend(catalogue.items.remove(&item));
        }
    }

    fn unsettle(&mut self, item: u64) {
        self.settled.insert(item);
        self.defects.lock().may_flicker.remove(&item);
    }
}

fn edit(item: &mut Item) {
    match fastrand::u8(..46) {
        0..9 => item.price += 1_000,
        9 => item.selling_price += 1_000,
        10 => set_price(item, item.price / 3),
        11 => item.original_price = pick(&[0, item.price * 2]),
        12..22 => item.stock.values_mut().take(1).for_each(|stock| *stock = fastrand::u32(..9)),
        22..27 => item.stock.values_mut().for_each(|stock| *stock = 0),
        27..30 => item.description += "!",
        30 => item.name += " 새",
        31 | 32 => drop(item.stock.pop_last()),
        33 => item.stock.clear(),
        34 => set_price(item, item.price / 10),
        35..40 => step_down(item),
        40 => set_price(item, PLACEHOLDER),
        41..43 => set_price(item, item.original_price / 2),
        43 => item.marked_sold_out = !item.marked_sold_out,
        _ => item.listed = !item.listed,
    }
}

/// No step is steep, but two are.
fn step_down(item: &mut Item) {
    set_price(item, item.price * 6 / 10);
}

fn set_price(item: &mut Item, price: u64) {
    (item.price, item.selling_price) = (price.max(10), price.max(10));
}

/// A slip of the seller's, or its correction.
fn reprice(catalogue: &mut Catalogue, seller: &str, change: fn(u64) -> u64) {
    for item in catalogue.items.values_mut().filter(|item| item.seller == seller) {
        (item.price, item.selling_price) = (change(item.price), change(item.selling_price));
    }
}
