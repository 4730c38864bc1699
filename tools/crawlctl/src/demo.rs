//! `crawlctl demo`: the simulator, the system and a receiver, in one process.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use axum::{Json, Router, routing::post};
use crawler_contract::{Event, Handle, HeldList, HeldPrice, NewSeller, Seller, Status};
use crawler_domain::RunStatus;
use crawler_engine::Environment;
use crawler_local::LocalSystem;
use crawler_simulator::{Catalogue, Limits, Simulator};
use secrecy::ExposeSecret;
use tokio::{net::TcpListener, sync::mpsc};
use tokio_util::sync::CancellationToken;

use crate::{
    cell::grouped,
    client::Api,
    commands::events::change_row,
    output::Output,
    progress::follow,
    serve::{serve, stop_signal},
};

const SELLER: &str = "sampleshop";
const PRODUCTS: usize = 300;
const RAISED: Limits = Limits { agent_per_hour: 100_000, agent_per_second: 100.0, pool_per_second: 1_000.0 };

type Inbox = mpsc::UnboundedReceiver<Event>;

pub(crate) async fn run(keep: bool, out: Output) -> Result<()> {
    let (simulator, stop) = (Simulator::default(), stop_signal()?);
    simulator.market().quirks.limits = Some(RAISED);
    simulator.market().quirks.full_size = false;
    simulator.market().catalogue.add(SELLER, PRODUCTS);
    let (listener, marketplace_url) = loopback().await?;
    tokio::spawn(simulator.clone().serve(listener));
    let (webhook_url, mut inbox) = receiver().await?;
    let env = (Environment::default().with("CRAWLER_MARKETPLACE_URL", marketplace_url))
        .with("CRAWLER_WEBHOOK_URL", webhook_url)
        .with("CRAWLER_WEBHOOK_SECRET", "whsec_ZGVtby1zZWNyZXQtZm9yLWxvb3BiYWNr")
        .with("CRAWLER_AGENT_PER_HOUR", RAISED.agent_per_hour)
        .with("CRAWLER_AGENT_PER_SECOND", RAISED.agent_per_second)
        .with("CRAWLER_POOL_PER_SECOND", RAISED.pool_per_second);
    let folder = tempfile::tempdir()?;
    let system = Arc::new(LocalSystem::open(folder.path(), &env).await?);
    let (listener, console_url) = loopback().await?;
    let api = Api::new(&console_url.parse()?, system.api_key().clone())?;
    let script = async {
        let _stop_afterwards = stop.clone().drop_guard();
        stop.run_until_cancelled(perform(&api, &simulator, &mut inbox, out)).await.context("interrupted")??;
        if keep {
            stay_up(&console_url, &system, &stop, out).await;
        }
        Ok(())
    };
    let ((), performed) = tokio::join!(serve(&system, listener, &stop), script);
    performed
}

async fn perform(api: &Api, simulator: &Simulator, inbox: &mut Inbox, out: Output) -> Result<()> {
    out.say(format!("A simulated marketplace holds {PRODUCTS} products of {SELLER}. Nothing leaves this machine."))?;
    out.say("The request limits are raised for the simulator; the defaults allow 4,000 requests an hour.")?;
    api.post::<Seller>("/v1/sellers", &NewSeller::named(Handle::Text(SELLER.to_owned()), "샘플샵")).await?;
    out.say("")?;
    out.say("First crawl:")?;
    let created = crawl(api, inbox).await?;
    ensure!(created.len() == PRODUCTS, "the first crawl announced {} products, not {PRODUCTS}", created.len());
    out.say(format!("The webhook received {} signed PRODUCT_CREATED events.", created.len()))?;

    let changed = change_some(&mut simulator.market().catalogue);
    out.say("")?;
    out.say(
        "The seller changes 3 prices and 2 stock levels. Review counts and banners move on every page. Second crawl:",
    )?;
    let mut events = crawl(api, inbox).await?;
    let item = |event: &Event| event.data.product.item_no;
    events.sort_by_key(item);
    out.say("")?;
    out.rows(&events, change_row, "No change was noticed.")?;
    ensure!(events.iter().map(item).eq(changed), "the events are not the changes that were made");
    out.say("")?;
    out.say(format!("{} changes made, {} events delivered, and none for the noise.", events.len(), events.len()))?;
    show_a_slip(api, simulator, inbox, out).await
}

async fn show_a_slip(api: &Api, simulator: &Simulator, inbox: &mut Inbox, out: Output) -> Result<()> {
    if let Some(item) = simulator.market().catalogue.items.values_mut().next_back() {
        (item.price, item.selling_price) = (item.price / 10, item.selling_price / 10);
    }
    out.say("")?;
    out.say("The seller drops a digit from one price. Third crawl:")?;
    ensure!(crawl(api, inbox).await?.is_empty(), "the slip reached the webhook");
    let held: HeldList<HeldPrice> = api.get(&format!("/v1/sellers/{SELLER}/held-prices")).await?;
    let slip = held.items.first().context("the slip is not held")?;
    let (from, to) = (format!("₩{}", grouped(slip.from)), format!("₩{}", grouped(slip.to)));
    out.say(format!("{} fell from {from} to {to}. That is held, and the shop keeps {from}.", slip.name))?;
    for problem in api.get::<Status>("/v1/status").await?.problems {
        out.say(format!("Status: {} ({}). Next: {}", problem.message, problem.kind, problem.action))?;
    }
    Ok(())
}

/// Crawls, and returns what the receiver got.
async fn crawl(api: &Api, inbox: &mut Inbox) -> Result<Vec<Event>> {
    let run = follow(api, api.act(&format!("/v1/sellers/{SELLER}/runs")).await?).await?;
    ensure!(run.status == RunStatus::Completed, "the crawl failed: {}", run.error_message.unwrap_or_default());
    while api.get::<Status>("/v1/status").await?.deliveries.waiting > 0 {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    Ok(std::iter::from_fn(|| inbox.try_recv().ok()).collect())
}

fn change_some(catalogue: &mut Catalogue) -> BTreeSet<u64> {
    let mut changed = BTreeSet::new();
    for (place, item) in catalogue.items.values_mut().step_by(PRODUCTS / 5 + 1).enumerate() {
        match item.stock.values_mut().next() {
            Some(stock) if place % 2 == 1 => *stock = 0,
            _ => item.price -= item.price / 1000 * 100,
        }
        changed.insert(item.item_no);
    }
    changed
}

async fn stay_up(console_url: &str, system: &LocalSystem, stop: &CancellationToken, out: Output) {
    let key = system.api_key().expose_secret();
    let notice = format!(
        "\nThe console is at {console_url}, and its key is {key}\n\
         For the other commands: export CRAWLER_API_URL={console_url} CRAWLER_API_KEY={key}\n\
         Press Ctrl-C to stop."
    );
    if out.is_json() {
        eprintln!("{notice}");
    } else {
        println!("{notice}");
    }
    stop.cancelled().await;
}

async fn receiver() -> Result<(String, Inbox)> {
    let ((listener, url), (sender, inbox)) = (loopback().await?, mpsc::unbounded_channel());
    let receive = move |Json(event): Json<Event>| async move { drop(sender.send(event)) };
    tokio::spawn(axum::serve(listener, Router::new().route("/", post(receive))).into_future());
    Ok((url, inbox))
}

async fn loopback() -> Result<(TcpListener, String)> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    Ok((listener, url))
}
