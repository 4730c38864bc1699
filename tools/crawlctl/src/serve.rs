//! `crawlctl serve`: the local system behind the admin API.

use std::{io::IsTerminal, path::Path, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use crawler_api::AppState;
use crawler_engine::Environment;
use crawler_local::LocalSystem;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::{backup, http_server, metrics};

/// Work that is still in hand after this is taken back at the next start.
const GRACE: Duration = Duration::from_secs(10);

pub(crate) async fn run(data: &Path, listen: &str) -> Result<()> {
    let env = Environment::of_process();
    let level = env.log_level()?;
    let targets = Targets::new().with_target("crawler_engine", level).with_default(level.min(Level::INFO));
    let logs = tracing_subscriber::fmt()
        .with_max_level(level)
        .with_target(false)
        .log_internal_errors(false)
        .with_writer(std::io::stderr);
    logs.with_ansi(std::io::stderr().is_terminal()).finish().with(targets).init();
    let stop = stop_signal()?;
    let system = Arc::new(LocalSystem::open(data, &env).await?);
    let listener = TcpListener::bind(listen).await.with_context(|| format!("cannot listen on {listen}"))?;
    eprintln!("The console and the API are at http://{}", listener.local_addr()?);
    if env.get("CRAWLER_API_KEY").is_none() {
        eprintln!("For the other commands: export CRAWLER_API_KEY=$(cat '{}')", data.join("api-key").display());
    }
    if env.get("CRAWLER_WEBHOOK_URL").is_none() {
        eprintln!(
            "CRAWLER_WEBHOOK_URL is not set, so events are recorded and wait for a destination. The feed, and destinations that you add, have them too."
        );
    }
    #[cfg(unix)]
    sd_notify::notify(false, &[sd_notify::NotifyState::Ready]).context("cannot tell systemd that serve is ready")?;
    serve(&system, listener, &stop).await;
    Ok(())
}

pub(crate) async fn serve(system: &Arc<LocalSystem>, listener: TcpListener, stop: &CancellationToken) {
    let state = Arc::new(AppState {
        admin: system.admin(),
        checker: system.checker(),
        checkout: system.checkout(),
        feed: system.feed(),
        queries: system.queries(),
    });
    let extra = backup::route(system.clone()).merge(metrics::route(state.clone()));
    let api = http_server::serve(listener, crawler_api::router(state, system.api_key().clone(), extra), stop);
    let out_of_grace = async {
        stop.cancelled().await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        _ = async { tokio::join!(api, system.run(stop)) } => {}
        () = out_of_grace => {}
    }
}

/// A token that Ctrl-C cancels, and on Unix SIGTERM too.
pub(crate) fn stop_signal() -> Result<CancellationToken> {
    let stop = CancellationToken::new();
    #[cfg(unix)]
    let signals = {
        use tokio::signal::unix::{SignalKind, signal};
        [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]
    };
    #[cfg(windows)]
    let signals = [tokio::signal::windows::ctrl_c()?];
    for mut signal in signals {
        let stop = stop.clone();
        tokio::spawn(async move {
            signal.recv().await;
            stop.cancel();
        });
    }
    Ok(stop)
}
