//! `crawlctl probe`: a few requests that settle what is not known about the marketplace.

mod outlook;

use std::sync::Arc;

use anyhow::{Result, bail};
use chrono::Utc;
use crawler_domain::{AgentId, ListingKind, ListingWalk, PageCursor, SellerId, TaskType, Token};
use crawler_engine::{Environment, Settings};
use crawler_marketplace::{
    DEFAULT_MINISHOP_PATH, Freshness, GuestToken, HttpTransport, ListingPage, MAX_ROBOTS_REDIRECTS, Marketplace,
    OTHER_MINISHOP_PATH, Reply, Response, Robots, RobotsReply, TOKEN_PATH, parse_detail, parse_guest_token,
    parse_listing, parse_options,
};
use serde::Serialize;

use self::outlook::{FirstCrawl, Outlook};
use crate::{
    cell::{Cells, text, yes_no},
    output::Output,
};

const MAX_REDIRECTS: usize = 3;

/// Why a step has no result.
#[derive(Clone, PartialEq, derive_more::Display)]
enum Obstacle {
    #[display("robots.txt disallows the route; if you have permission, set CRAWLER_OBEY_ROBOTS=false")]
    Disallowed,
    #[display("it answers, but shows no product")]
    NoProduct,
    Other(String),
}

fn other(cause: impl ToString) -> Obstacle {
    Obstacle::Other(cause.to_string())
}

type Found<T> = std::result::Result<T, Obstacle>;

#[derive(Serialize)]
struct Check {
    check: String,
    works: bool,
    found: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    checks: Vec<Check>,
    listing: Option<String>,
    advice: Vec<String>,
    first_crawl: Option<FirstCrawl>,
    requests: u32,
    missing_cookies: Vec<&'static str>,
    page_size: Option<u32>,
    price_delay_minutes: Option<i64>,
}

fn check_row(check: &Check) -> Cells {
    vec![("CHECK", text(&check.check)), ("WORKS", yes_no(check.works)), ("FOUND", text(&check.found))]
}

struct Probe<'a> {
    seller: &'a SellerId,
    settings: Settings,
    marketplace: Marketplace,
    robots: Robots,
    token: Option<Token>,
    missing_cookies: Vec<&'static str>,
    requests: u32,
    /// The marketplace said stop.
    is_refused: bool,
    checks: Vec<Check>,
    obstacles: Vec<Obstacle>,
    has_seen_a_product: bool,
    advice: Vec<String>,
}

pub(crate) async fn run(seller: &SellerId, out: Output) -> Result<()> {
    let mut probe = Probe::new(seller, Settings::read(&Environment::of_process())?)?;
    let workable = probe.examine().await;
    if workable.is_none() && probe.advice.is_empty() {
        probe.advice.push(probe.what_to_try());
    }
    let Probe { checks, mut advice, requests, missing_cookies, settings, .. } = probe;
    let outlook = workable.as_ref().map(|(kind, page)| Outlook::of(*kind, page, settings.limits));
    let first_crawl = outlook.as_ref().and_then(|outlook| outlook.first_crawl);
    if outlook.is_some() && first_crawl.is_none() {
        advice.push("This listing gives no total. A first crawl takes about 2 requests a product.".to_owned());
    }
    if out.is_json() {
        let report = Report {
            checks,
            listing: workable.as_ref().map(|(kind, _)| kind.to_string()),
            advice,
            first_crawl,
            requests,
            missing_cookies,
            page_size: outlook.as_ref().map(|outlook| outlook.page_size),
            price_delay_minutes: outlook.as_ref().map(|outlook| outlook.price_delay_minutes),
        };
        out.done(&report, "")?;
    } else {
        out.rows(&checks, check_row, "")?;
        out.say("")?;
        advice
            .iter()
            .chain(&outlook.iter().flat_map(Outlook::lines).collect::<Vec<_>>())
            .try_for_each(|line| out.say(line))?;
    }
    if workable.is_none() {
        bail!("{seller} cannot be crawled as things stand");
    }
    Ok(())
}

impl<'a> Probe<'a> {
    fn new(seller: &'a SellerId, settings: Settings) -> Result<Self> {
        Ok(Self {
            seller,
            marketplace: settings.marketplace(Arc::new(HttpTransport::new(&settings.marketplace_url)?)),
            settings,
            robots: Robots::parse(b""),
            token: None,
            missing_cookies: Vec::new(),
            requests: 0,
            is_refused: false,
            checks: Vec::new(),
            obstacles: Vec::new(),
            has_seen_a_product: false,
            advice: Vec::new(),
        })
    }

    /// The listing to use and its first page, if everything that a crawl needs works.
    async fn examine(&mut self) -> Option<(ListingKind, ListingPage)> {
        if self.settings.obey_robots {
            let robots = self.read_robots().await;
            self.robots =
                self.note("robots.txt", robots, |robots| format!("{} lines", robots.text().lines().count()))?;
        }
        self.settings.limits = self.settings.limits.slowed_by(self.robots.crawl_delay());
        let guest = self.read_token().await;
        let guest = self.note("guest token", guest, describe_token)?;
        if !guest.missing_cookies.is_empty() {
            let missing = guest.missing_cookies.join(" and ");
            self.advice.push(format!(
                "The home page did not set {missing}. The search listing is said to need all three cookies."
            ));
        }
        self.token = Some(guest.token);
        self.missing_cookies = guest.missing_cookies;
        let minishop = self.find_minishop().await;
        let search = self.read_listing(ListingKind::Search).await;
        let search = self.note("search listing", search, describe_page);
        let found =
            minishop.map(|page| (ListingKind::Minishop, page)).or(search.map(|page| (ListingKind::Search, page)));
        let (kind, page) = found?;
        self.has_seen_a_product = true;
        self.check_product(kind, &page).await?;
        let flag = if kind == ListingKind::Search { " --listing search" } else { "" };
        self.advice.push(format!("Add it with: crawlctl sellers add {}{flag} --schedule", self.seller));
        Some((kind, page))
    }

    async fn find_minishop(&mut self) -> Option<ListingPage> {
        let mut paths = vec![self.settings.paths.minishop_path.clone()];
        paths.extend(
            [DEFAULT_MINISHOP_PATH, OTHER_MINISHOP_PATH]
                .map(str::to_owned)
                .into_iter()
                .filter(|path| *path != self.settings.paths.minishop_path),
        );
        let mut working = None;
        for (place, path) in paths.into_iter().enumerate() {
            self.settings.paths.minishop_path.clone_from(&path);
            let page = self.read_listing(ListingKind::Minishop).await;
            if let Some(page) =
                self.note(&format!("mini-shop at {path}"), page, describe_page).filter(|_| working.is_none())
            {
                self.advice.extend((place > 0).then(|| format!("Set CRAWLER_MINISHOP_PATH={path}")));
                working = Some(page);
            }
        }
        working
    }

    async fn check_product(&mut self, kind: ListingKind, page: &ListingPage) -> Option<()> {
        let (item, seller) = (page.entries.first()?.item, self.seller);
        let paths = self.settings.paths.clone();
        let path = |part| paths.product_url(item, part).ok();
        let detail = self.get(path(TaskType::ProductDetail)?.as_str()).await;
        let detail = detail.and_then(|reply| parse_detail(item, &reply.body).map_err(other));
        let detail = self.note("detail", detail, |detail| format!("item {item}, sold by {}", detail.seller));
        let options = self.get(path(TaskType::ProductOption)?.as_str()).await;
        let options = options.and_then(|reply| parse_options(item, &reply.body).map_err(other));
        let options = self.note("options", options, |options| format!("{} options", options.len()));
        let owner = options.and(detail)?.seller;
        if !seller.is_named(&owner) {
            self.advice.push(format!(
                "The first product listed belongs to {owner}. If that is the shop you mean, use that handle."
            ));
            return (kind == ListingKind::Search).then_some(());
        }
        Some(())
    }

    async fn read_robots(&mut self) -> Found<Robots> {
        let mut moved_to = None;
        for _ in 0..=MAX_ROBOTS_REDIRECTS {
            self.wait_for_turn().await?;
            match self.marketplace.get_robots(moved_to.take(), AgentId::FIRST).await {
                RobotsReply::Rules(robots) => return Ok(robots),
                RobotsReply::Moved(url) => moved_to = Some(url),
                RobotsReply::Failed(reply) => return Err(self.obstacle_in(&reply)),
            }
        }
        Ok(Robots::parse(b""))
    }

    async fn read_token(&mut self) -> Found<GuestToken> {
        if !self.robots.allows(TOKEN_PATH) {
            return Err(Obstacle::Disallowed);
        }
        let response = match self.send(TOKEN_PATH).await? {
            Reply::Redirected { response, .. } => response,
            reply => self.successful(reply)?,
        };
        parse_guest_token(&response.headers, Utc::now()).map_err(other)
    }

    async fn read_listing(&mut self, kind: ListingKind) -> Found<ListingPage> {
        match self.read_page(kind, &ListingWalk::begin(kind).cursor).await {
            // Pages may count from 1.
            Err(cause) if kind == ListingKind::Minishop => {
                self.read_page(kind, &PageCursor::Minishop(1)).await.or(Err(cause))
            }
            page => page,
        }
    }

    async fn read_page(&mut self, kind: ListingKind, cursor: &PageCursor) -> Found<ListingPage> {
        let url = self.settings.paths.listing_url(self.seller, cursor);
        let body = self.get(url.map_err(other)?.as_str()).await?.body;
        let page = parse_listing(kind, &body).map_err(other)?;
        match page.entries.first().map(|entry| entry.reading.alone().1) {
            None => Err(Obstacle::NoProduct),
            Some(unreadable_fields) if page.entries.iter().all(|entry| entry.reading.alone().0.is_none()) => {
                Err(other(unreadable_fields.join("; ")))
            }
            Some(_) => Ok(page),
        }
    }

    async fn get(&mut self, path: &str) -> Found<Response> {
        if !self.robots.allows(path) {
            return Err(Obstacle::Disallowed);
        }
        let reply = self.send(path).await?;
        self.successful(reply)
    }

    /// Keeps to the limits for one agent.
    async fn wait_for_turn(&mut self) -> Found<()> {
        let limits = self.settings.limits;
        if self.is_refused || self.requests >= limits.agent_per_hour {
            return Err(other("not tried: no more requests may be sent"));
        }
        if self.requests > 0 {
            tokio::time::sleep(limits.agent_gap().max(limits.pool_gap()).to_std().unwrap_or_default()).await;
        }
        self.requests += 1;
        Ok(())
    }

    /// Follows redirects that bring no token.
    async fn send(&mut self, path: &str) -> Found<Reply> {
        let mut path = path.to_owned();
        for _ in 0..=MAX_REDIRECTS {
            self.wait_for_turn().await?;
            match self.marketplace.get(&path, AgentId::FIRST, self.token.as_ref(), Freshness::Any).await {
                Reply::Redirected { path: next, response }
                    if parse_guest_token(&response.headers, Utc::now()).is_err() =>
                {
                    path = next;
                }
                reply => return Ok(reply),
            }
        }
        Err(other("too many redirects"))
    }

    fn successful(&mut self, reply: Reply) -> Found<Response> {
        match reply {
            Reply::Ok(response) => Ok(response),
            reply => Err(self.obstacle_in(&reply)),
        }
    }

    fn obstacle_in(&mut self, reply: &Reply) -> Obstacle {
        if matches!(reply, Reply::Forbidden(_) | Reply::TooManyRequests(_) | Reply::Maintenance(_)) {
            self.is_refused = true;
            self.advice
                .push("The marketplace refused a request, so the probe stopped. Wait before trying again.".to_owned());
        }
        other(reply)
    }

    fn what_to_try(&self) -> String {
        if self.obstacles.contains(&Obstacle::Disallowed) {
            Obstacle::Disallowed.to_string()
        } else if self.obstacles.contains(&Obstacle::NoProduct) && !self.has_seen_a_product {
            format!("No listing shows a product. Check that {} is the handle in the shop's address.", self.seller)
        } else {
            "The marketplace did not answer as expected. Check CRAWLER_MARKETPLACE_URL, or try again later.".to_owned()
        }
    }

    fn note<T>(&mut self, check: &str, found: Found<T>, describe: impl Fn(&T) -> String) -> Option<T> {
        let text = found.as_ref().map_or_else(Obstacle::to_string, describe);
        self.checks.push(Check { check: check.to_owned(), works: found.is_ok(), found: text });
        found.map_err(|obstacle| self.obstacles.push(obstacle)).ok()
    }
}

fn describe_token(guest: &GuestToken) -> String {
    match guest.missing_cookies.as_slice() {
        [] => "issued".to_owned(),
        missing => format!("issued, but these cookies are missing: {}", missing.join(", ")),
    }
}

fn describe_page(page: &ListingPage) -> String {
    let total = page.summary.total.map(|total| format!(" of {total}")).unwrap_or_default();
    format!("{}{total} products on the first page", page.entries.len())
}
