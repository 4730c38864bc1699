//! Accepts connections within limits, so that clients that fall silent cannot use up the process's descriptors.

use std::{
    convert::Infallible,
    sync::{Arc, Weak},
    time::Duration,
};

use axum::{
    Router,
    body::{Body, to_bytes},
    http::{Request, StatusCode},
    response::{IntoResponse, Response},
};
use crawler_api::{ApiError, MAX_UPLOAD_BYTES};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use parking_lot::Mutex;
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::{Instant, sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

/// A quarter of the usual limit of 1,024 descriptors, which leaves the rest to crawling and delivery.
const MAX_CONNECTIONS: usize = 256;
/// For a request's head, for its body, and for the next request on an idle connection.
const READ_TIMEOUT: Duration = Duration::from_secs(10);
/// More than any route takes.
const MAX_BODY_BYTES: usize = 1024 * 1024;
const RETRY_INTERVAL: Duration = Duration::from_millis(100);

struct Connection {
    /// Nothing while one of its requests is being answered.
    silent_since: Mutex<Option<Instant>>,
    close: CancellationToken,
}

/// Serves until `stop`, and then until the requests in hand are answered.
pub(crate) async fn serve(listener: TcpListener, router: Router, stop: &CancellationToken) {
    let mut tasks = JoinSet::new();
    let mut connections: Vec<Weak<Connection>> = Vec::new();
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        let Ok((stream, _)) = accepted.inspect_err(|error| tracing::warn!(%error, "a connection was not accepted"))
        else {
            sleep(RETRY_INTERVAL).await;
            continue;
        };
        while tasks.try_join_next().is_some() {}
        connections.retain(|connection| connection.strong_count() > 0);
        while tasks.len() >= MAX_CONNECTIONS {
            close_longest_silent(&connections);
            timeout(RETRY_INTERVAL, tasks.join_next()).await.ok();
        }
        let connection =
            Arc::new(Connection { silent_since: Mutex::new(Some(Instant::now())), close: CancellationToken::new() });
        connections.push(Arc::downgrade(&connection));
        tasks.spawn(connection.run(stream, router.clone(), stop.clone()));
    }
    drop(listener);
    tasks.join_all().await;
}

fn close_longest_silent(connections: &[Weak<Connection>]) {
    let silent = connections.iter().filter_map(Weak::upgrade).filter_map(|connection| {
        let since = (*connection.silent_since.lock())?;
        Some((since, connection))
    });
    // One that has only just connected may have a whole request waiting to be read.
    if let Some((_, connection)) =
        silent.min_by_key(|&(since, _)| since).filter(|(since, _)| since.elapsed() >= RETRY_INTERVAL)
    {
        connection.close.cancel();
    }
}

impl Connection {
    async fn run(self: Arc<Self>, stream: TcpStream, router: Router, stop: CancellationToken) {
        let service = service_fn(|request| self.answer(request, router.clone()));
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(READ_TIMEOUT);
        let mut serving = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
        tokio::select! {
            _ = serving.as_mut() => return,
            () = self.close.cancelled() => return,
            () = stop.cancelled() => serving.as_mut().graceful_shutdown(),
        }
        serving.await.ok();
    }

    /// The connection counts as silent until its body is in, too.
    async fn answer(&self, request: Request<Incoming>, router: Router) -> Result<Response, Infallible> {
        let (head, body) = request.into_parts();
        let max_bytes = if head.uri.path().starts_with("/v1/sheets/") { MAX_UPLOAD_BYTES } else { MAX_BODY_BYTES };
        let body = match timeout(READ_TIMEOUT, to_bytes(Body::new(body), max_bytes)).await {
            Ok(Ok(body)) => body,
            Ok(Err(_)) => return Ok(ApiError::too_large(max_bytes).into_response()),
            Err(_) => {
                return Ok(ApiError::new(StatusCode::REQUEST_TIMEOUT, "the body must arrive within 10 seconds")
                    .into_response());
            }
        };
        *self.silent_since.lock() = None;
        let response = router.oneshot(Request::from_parts(head, Body::from(body))).await;
        *self.silent_since.lock() = Some(Instant::now());
        response
    }
}
