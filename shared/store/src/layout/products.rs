//! Where products live.

use crawler_domain::{ItemNo, SearchRow, SellerId, Time};

use super::keys::*;
use crate::{
    Entity, LastRefresh, SharedCheck,
    item::Key,
    product_items::{EntryItem, LineageItem, PartsItem},
    upgrade::{self, Upgrade},
};

impl Entity for EntryItem {
    type Id = (SellerId, ItemNo);

    const UPGRADE: Upgrade = upgrade::entry;

    fn key_of((seller, item): &Self::Id) -> Key {
        Key::new(catalogue(seller), padded(item.get()))
    }

    fn key(&self) -> Key {
        Self::key_of(&(self.seller_id.clone(), self.entry.item_no))
    }

    fn index_key(&self) -> Option<Key> {
        if let Some(time) = self.entry.presence.unfollowed_since() {
            return Some(Key::new(UNFOLLOWED_PRODUCTS, sortable(time)));
        }
        let partition = if self.entry.is_removal_held() {
            held_products(&self.seller_id)
        } else {
            self.entry.open_price_hold().map(|_| held_prices(&self.seller_id))?
        };
        Some(Key::new(partition, padded(self.entry.item_no.get())))
    }
}

impl Entity for PartsItem {
    type Id = (SellerId, ItemNo);

    const UPGRADE: Upgrade = upgrade::parts;

    fn key_of((seller, item): &Self::Id) -> Key {
        Key::new(of_product(*item), format!("SELLER#{seller}"))
    }

    fn key(&self) -> Key {
        Self::key_of(&(self.seller_id.clone(), self.item_no))
    }

    fn index_key(&self) -> Option<Key> {
        self.parts.is_complete().then(|| Key::new(complete_products(&self.seller_id), padded(self.item_no.get())))
    }
}

impl Entity for LineageItem {
    type Id = ItemNo;

    fn key_of(item: &Self::Id) -> Key {
        Key::new(of_product(*item), "LINEAGE")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.item_no)
    }
}

impl Entity for SharedCheck {
    type Id = ItemNo;

    const UPGRADE: Upgrade = upgrade::check;

    fn key_of(item: &Self::Id) -> Key {
        Key::new(of_product(*item), "CHECK")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.item)
    }

    fn expires_at(&self) -> Option<Time> {
        Some(self.ends_at + TASK_RETENTION)
    }
}

impl Entity for LastRefresh {
    type Id = ItemNo;

    fn key_of(item: &Self::Id) -> Key {
        Key::new(of_product(*item), "REFRESH")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.item)
    }

    fn expires_at(&self) -> Option<Time> {
        Some(self.started_at + TASK_RETENTION)
    }
}

impl Entity for SearchRow {
    type Id = ItemNo;

    const UPGRADE: Upgrade = upgrade::search_row;

    fn key_of(item: &Self::Id) -> Key {
        Key::new(SEARCH, padded(item.get()))
    }

    fn key(&self) -> Key {
        Self::key_of(&self.item_no)
    }
}
