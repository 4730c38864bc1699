//! When to ask for another page, and whether the pages that came make a complete listing.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use crate::{DataHash, ItemNo, ListingKind, Micros, Time, error::shorten};

const MAX_PAGES: u32 = 20_000;
/// Page 1 repeats page 0 where pages count from 1, so one page with nothing new is not the end.
const MAX_MINISHOP_PAGES_WITHOUT_NEWS: u32 = 2;
const MAX_SEARCH_PAGES_WITHOUT_NEWS: u32 = 25;
const TOLERATED_SHORTFALL_PERCENT: u64 = 5;
/// A cache gives a copy's age in whole seconds, so the same copy seems to date from slightly different times.
const AGE_PRECISION: TimeDelta = TimeDelta::seconds(2);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PageCursor {
    Minishop(u32),
    /// The marketplace's opaque `nextApiUrl`; none for the first page.
    Search(Option<String>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ListingEnd {
    Complete,
    /// It was read to the end, but cannot be trusted to name every product.
    Short(String),
    Broken(String),
}

/// What the walk needs to know of one page.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PageSummary {
    pub items: Vec<ItemNo>,
    /// Entries whose item number could not be read.
    pub entries_without_id: u32,
    pub total: Option<u32>,
    pub next: Option<String>,
}

impl PageSummary {
    pub fn next_digest(&self) -> Option<DataHash> {
        self.next.as_ref().map(|next| DataHash::of(next.as_bytes()))
    }
}

/// The union of the pages read so far.
#[derive(Clone, Debug, Default)]
pub struct Sightings {
    items: BTreeSet<ItemNo>,
    cursors: BTreeSet<DataHash>,
}

impl Sightings {
    pub fn add_page(&mut self, items: &[ItemNo], next: Option<DataHash>) {
        self.items.extend(items);
        self.cursors.extend(next);
    }

    pub fn contains(&self, item: ItemNo) -> bool {
        self.items.contains(&item)
    }

    pub fn count(&self) -> u32 {
        self.items.len() as u32
    }
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListingWalkState {
    pub cursor: PageCursor,
    pub pages: u32,
    /// How many pages in a row have shown no new item.
    #[serde(rename = "barrenPages")]
    pub pages_without_news: u32,
    #[serde(rename = "nameless")]
    pub entries_without_id: u32,
    pub announced_total: Option<u32>,
    pub end: Option<ListingEnd>,
    /// Product tasks are made in item order, and exist up to this item.
    pub planned_through: Option<ItemNo>,
    /// An admin retried it, so some product tasks may exist already.
    pub reopened: bool,
    /// The mini-shop paths that have answered 404 at first contact, in the order tried.
    #[serde(default)]
    pub missing_paths: Vec<String>,
    /// How many of `pages` were asked of those paths.
    #[serde(default)]
    pub wasted_pages: u32,
    /// When the oldest page was true. A cache's copy is older than its request.
    #[serde_as(as = "Option<Micros>")]
    pub as_of: Option<Time>,
}

/// How far a listing has been read, and then planned.
#[derive(Clone, Debug, PartialEq, Eq, Deref, From, Serialize, Deserialize)]
pub struct ListingWalk(ListingWalkState);

impl ListingWalk {
    pub fn begin(kind: ListingKind) -> Self {
        Self(ListingWalkState {
            cursor: match kind {
                ListingKind::Minishop => PageCursor::Minishop(0),
                ListingKind::Search => PageCursor::Search(None),
            },
            pages: 0,
            pages_without_news: 0,
            entries_without_id: 0,
            announced_total: None,
            end: None,
            planned_through: None,
            reopened: false,
            missing_paths: Vec::new(),
            wasted_pages: 0,
            as_of: None,
        })
    }

    /// Records the page at the cursor, then moves the cursor or ends the walk.
    pub fn record(&mut self, page: &PageSummary, seen: &mut Sightings) {
        let before = seen.count();
        let looped = page.next_digest().is_some_and(|next| seen.cursors.contains(&next));
        seen.add_page(&page.items, page.next_digest());
        self.0.pages += 1;
        self.0.entries_without_id += page.entries_without_id;
        self.0.pages_without_news = if seen.count() == before { self.pages_without_news + 1 } else { 0 };
        match self.cursor {
            PageCursor::Minishop(number) => self.after_minishop_page(number, page, seen.count()),
            PageCursor::Search(_) => self.after_search_page(page, looped, seen.count()),
        }
        if self.end.is_none() && self.pages >= MAX_PAGES {
            self.give_up(&format!("it has more than {MAX_PAGES} pages"));
        }
    }

    /// Notes when a page was true, and says whether it may be applied. One that a cache has kept since before the
    /// previous listing would undo that, and makes this one incomplete.
    pub fn note_page_time(&mut self, as_of: Time, previous_listing_at: Option<Time>) -> bool {
        self.0.as_of = Some(self.as_of.map_or(as_of, |oldest| oldest.min(as_of)));
        !is_outdated(as_of, previous_listing_at)
    }

    pub fn doubt_outdated_pages(&mut self, previous_listing_at: Option<Time>) {
        if self.end == Some(ListingEnd::Complete) && self.as_of.is_some_and(|at| is_outdated(at, previous_listing_at)) {
            self.0.end = Some(ListingEnd::Short("a cache answered with a copy older than the last listing".to_owned()));
        }
    }

    /// Whether the marketplace may be refusing the cursor only because it has no such page: page 0 where pages
    /// count from 1, or one past the last.
    pub fn may_be_out_of_range(&self, status: u16, seen: &Sightings) -> bool {
        match self.cursor {
            PageCursor::Minishop(0) => matches!(status, 400 | 404 | 410 | 422),
            PageCursor::Minishop(1) if self.announced_total == Some(0) => matches!(status, 400 | 404 | 422),
            PageCursor::Minishop(_) => status == 404 && seen.count() > 0 && !self.is_far_short(seen.count()),
            PageCursor::Search(_) => false,
        }
    }

    /// Where pages count from 1, page 0 may be a server error. Moves on to page 1 if it is page 0 that has failed.
    pub fn try_from_page_one(&mut self) -> bool {
        let is_at_page_zero = self.cursor == PageCursor::Minishop(0);
        if is_at_page_zero {
            self.0.cursor = PageCursor::Minishop(1);
        }
        is_at_page_zero
    }

    pub fn kind(&self) -> ListingKind {
        match self.cursor {
            PageCursor::Minishop(_) => ListingKind::Minishop,
            PageCursor::Search(_) => ListingKind::Search,
        }
    }

    /// Whether page 0 has shown nothing, so that a 404 for page 1 means that the mini-shop is not at this path.
    pub fn is_at_last_chance(&self, seen: &Sightings) -> bool {
        self.cursor == PageCursor::Minishop(1) && seen.count() == 0 && self.announced_total.is_none()
    }

    /// Starts again: at another mini-shop path, or with the search if `next` says that none is left.
    pub fn give_up_path(&mut self, path: &str, next: ListingKind) {
        self.0.missing_paths.push(path.to_owned());
        self.0.cursor = Self::begin(next).0.cursor;
        self.0.wasted_pages = self.pages;
        self.0.pages_without_news = 0;
    }

    pub fn give_up(&mut self, cause: &str) {
        self.0.end = Some(ListingEnd::Broken(shorten(cause)));
    }

    pub fn note_planned_through(&mut self, item: ItemNo) {
        self.0.planned_through = Some(item);
    }

    pub(crate) fn reopen(&mut self) {
        if matches!(self.end, Some(ListingEnd::Broken(_))) {
            self.0.end = None;
            self.0.planned_through = None;
            self.0.reopened = true;
        }
    }

    fn after_minishop_page(&mut self, number: u32, page: &PageSummary, distinct: u32) {
        // A total below the page's own size is plainly wrong, and an empty page past the end may announce none.
        let credible = page.total.filter(|&total| total as usize >= page.items.len());
        if !page.items.is_empty() || self.announced_total.is_none() {
            self.0.announced_total = credible.or(self.announced_total);
        }
        let has_all = self.announced_total.is_some_and(|total| distinct + self.entries_without_id >= total);
        let ran_out = page.items.is_empty() || self.pages_without_news >= MAX_MINISHOP_PAGES_WITHOUT_NEWS;
        // An empty page 0 proves nothing, not even with a total of 0: pages may count from 1.
        let is_inconclusive = number == 0 && page.items.is_empty();
        let has_skipped_a_page = self.pages - self.wasted_pages <= number;
        if has_skipped_a_page && ran_out && (distinct == 0 || !has_all) {
            self.give_up("page 0 failed, and the pages after it do not hold every product");
        } else if (has_all || ran_out) && !is_inconclusive {
            self.finish(distinct);
        } else {
            self.0.cursor = PageCursor::Minishop(number + 1);
        }
    }

    fn after_search_page(&mut self, page: &PageSummary, looped: bool, distinct: u32) {
        if page.next.is_none() {
            self.finish(distinct);
        } else if looped {
            self.give_up("its cursor leads back to a page already read");
        } else if self.pages_without_news >= MAX_SEARCH_PAGES_WITHOUT_NEWS {
            self.give_up(&format!("{MAX_SEARCH_PAGES_WITHOUT_NEWS} pages in a row held nothing new"));
        } else {
            self.0.cursor = PageCursor::Search(page.next.clone());
        }
    }

    fn finish(&mut self, distinct: u32) {
        self.0.end = Some(match self.announced_total {
            Some(total) if self.is_far_short(distinct) => {
                ListingEnd::Short(format!("it announced {total} products and showed {distinct}"))
            }
            _ if u64::from(self.entries_without_id) * 100
                > u64::from(distinct + self.entries_without_id) * TOLERATED_SHORTFALL_PERCENT =>
            {
                ListingEnd::Short(format!("{} entries had no readable itemNo", self.entries_without_id))
            }
            _ => ListingEnd::Complete,
        });
    }

    fn is_far_short(&self, distinct: u32) -> bool {
        let total = u64::from(self.announced_total.unwrap_or(0));
        total.saturating_sub(distinct.into()) * 100 > total * TOLERATED_SHORTFALL_PERCENT
    }
}

fn is_outdated(page_as_of: Time, previous_listing_at: Option<Time>) -> bool {
    previous_listing_at.is_some_and(|previous| page_as_of + AGE_PRECISION < previous)
}
