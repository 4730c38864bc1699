//! HTTP behind a trait, so that the simulation needs no socket.

use crawler_domain::Rule;
use std::{error::Error, time::Duration};

use async_trait::async_trait;
use bytes::Bytes;
use chrono::TimeDelta;
use http::{HeaderMap, header};
use url::{Host, Url};

use crate::{GuardedResolver, resolver::is_link_local};

/// The largest body accepted, measured after decompression.
pub const MAX_BODY_BYTES: usize = 10 * 1024 * 1024;

/// A socket dies while its function is frozen, and a request on it would fail through no fault of the server.
const MAX_IDLE_TIME: Duration = Duration::from_secs(4);

const MAX_AGE_SECONDS: f64 = 365.0 * 86_400.0;

/// A GET. It holds a token, so it has no `Debug`.
pub struct Request {
    pub url: Url,
    pub headers: HeaderMap,
}

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Response {
    /// How long a cache had kept it, at most. RFC 9111 takes the first of several values, and ignores one that is no number.
    pub fn age(&self) -> TimeDelta {
        let text = self.headers.get(header::AGE).and_then(|value| value.to_str().ok()?.split(',').next());
        let seconds = text.and_then(|text| text.trim().parse::<f64>().ok()).filter(|&seconds| seconds > 0.0);
        // The header leaves out the second that has begun.
        seconds.map_or(TimeDelta::zero(), |seconds| TimeDelta::seconds(seconds.min(MAX_AGE_SECONDS) as i64 + 1))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum TransportError {
    #[error("the response is larger than 10 MB")]
    TooLarge,
    #[error("{0}")]
    Broken(String),
}

/// Carries one request: over HTTP, or straight to a simulator on a virtual clock.
#[async_trait]
pub trait Transport: Send + Sync {
    async fn get(&self, request: Request) -> Result<Response, TransportError>;
}

/// Chooses ring for every TLS client of the process.
#[expect(deprecated, reason = "ring has no post-quantum key exchange, but it builds with a C compiler alone")]
pub fn install_tls_provider() {
    // It fails only when a provider is installed already.
    rustls::crypto::ring::default_provider().install_default().ok();
}

/// The start of every HTTP client here: nothing followed or retried unasked, and no proxy on the way to loopback.
pub fn http_client(server: &Url) -> reqwest::ClientBuilder {
    install_tls_provider();
    let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).retry(reqwest::retry::never());
    let builder = builder.pool_idle_timeout(MAX_IDLE_TIME).dns_resolver(GuardedResolver::of_system());
    let is_loopback = matches!(server.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"));
    let builder = if is_loopback { builder.no_proxy() } else { builder };
    // Plain HTTP needs no certificates, which are slow to load and missing from some containers.
    if server.scheme() == "http" { builder.tls_certs_only([]) } else { builder }
}

/// An HTTP or HTTPS address, unless it is link-local: that is where clouds keep a machine's credentials.
pub fn parse_web_url(text: &str) -> Result<Url, Rule> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or(Rule::WebUrl)?;
    let is_link_local = match url.host() {
        Some(Host::Ipv4(address)) => is_link_local(address.into()),
        Some(Host::Ipv6(address)) => is_link_local(address.into()),
        Some(Host::Domain(_)) | None => false,
    };
    if is_link_local { Err(Rule::NotLinkLocal) } else { Ok(url) }
}

/// An error with its root cause, without the URL, which may hold a secret.
pub fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    match std::iter::successors(error.source(), |&cause| cause.source()).last() {
        Some(root) => format!("{error}: {root}"),
        None => error.to_string(),
    }
}

pub struct HttpTransport(reqwest::Client);

impl HttpTransport {
    pub fn new(server: &Url) -> Result<Self, TransportError> {
        http_client(server).build().map(Self).map_err(broken)
    }
}

#[async_trait]
impl Transport for HttpTransport {
    async fn get(&self, request: Request) -> Result<Response, TransportError> {
        let mut response = self.0.get(request.url).headers(request.headers).send().await.map_err(broken)?;
        let (status, headers) = (response.status(), std::mem::take(response.headers_mut()));
        let mut body = Vec::new();
        // Only a success's body is used, and a refusal must count even if its body never ends.
        while status.is_success()
            && let Some(chunk) = response.chunk().await.map_err(broken)?
        {
            if body.len() + chunk.len() > MAX_BODY_BYTES {
                return Err(TransportError::TooLarge);
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Response { status: status.as_u16(), headers, body: body.into() })
    }
}

fn broken(error: reqwest::Error) -> TransportError {
    TransportError::Broken(describe(error))
}
