//! The admin API, local or deployed.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use backon::{BackoffBuilder, ExponentialBuilder};
use crawler_contract::{List, Paging};
use crawler_engine::Environment;
use crawler_marketplace::{describe, http_client};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use url::Url;

use crate::exit::Failure;

const PAGE_SIZE: usize = 200;
const TIMEOUT: Duration = Duration::from_secs(60);
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const MAX_RETRIES_WHEN_BUSY: usize = 5;

#[derive(Serialize)]
struct NoFields {}

/// As much of an error's body as every release has.
#[derive(Deserialize)]
struct Refusal {
    detail: String,
}

#[derive(Debug, derive_more::Display)]
pub(crate) struct NotFound(String);

impl std::error::Error for NotFound {}

pub(crate) struct Api {
    client: reqwest::Client,
    base: String,
    key: SecretString,
}

impl Api {
    pub(crate) fn from_environment() -> Result<Self> {
        let env = Environment::of_process();
        let unusable = |message: &str| Failure::ApiUnusable(message.to_owned());
        let url = Url::parse(env.get("CRAWLER_API_URL").unwrap_or("http://127.0.0.1:8080")).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        let key = env
            .get("CRAWLER_API_KEY")
            .ok_or_else(|| unusable("CRAWLER_API_KEY must be set; serve keeps its key in DIR/api-key"))?;
        Self::new(&url.ok_or_else(|| unusable("CRAWLER_API_URL must be an http:// or https:// URL"))?, key.into())
    }

    pub(crate) fn new(url: &Url, key: SecretString) -> Result<Self> {
        let client = http_client(url).user_agent("crawlctl").connect_timeout(Duration::from_secs(10)).build()?;
        Ok(Self { client, base: url.as_str().trim_end_matches('/').to_owned(), key })
    }

    pub(crate) async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.json(self.request(Method::GET, path)).await
    }

    pub(crate) async fn get_with<T: DeserializeOwned>(&self, path: &str, query: &impl Serialize) -> Result<T> {
        self.json(self.request(Method::GET, path).query(query)).await
    }

    pub(crate) async fn delete<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.json(self.request(Method::DELETE, path)).await
    }

    /// A DELETE whose reply has no body.
    pub(crate) async fn delete_quietly(&self, path: &str) -> Result<()> {
        self.send(self.request(Method::DELETE, path).timeout(TIMEOUT)).await.map(drop)
    }

    pub(crate) async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.json(self.request(Method::POST, path).json(body)).await
    }

    pub(crate) async fn put<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.json(self.request(Method::PUT, path).json(body)).await
    }

    /// A POST to a route that takes no fields.
    pub(crate) async fn act<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.post(path, &NoFields {}).await
    }

    pub(crate) async fn patch<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.json(self.request(Method::PATCH, path).json(body)).await
    }

    /// The reply with its body unread, and no limit on how long that takes.
    pub(crate) async fn download(&self, path: &str) -> Result<Response> {
        self.send(self.request(Method::GET, path)).await
    }

    /// Hands each item of a list to `take`, up to `max`, holding one page at a time. Says so if there are more.
    pub(crate) async fn each<T: DeserializeOwned>(
        &self,
        path: &str,
        filter: &impl Serialize,
        max: usize,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let mut left = max;
        let mut cursor = None;
        while left > 0 {
            let paging = Paging { limit: Some(left.min(PAGE_SIZE)), cursor };
            let page: List<T> = self.json(self.request(Method::GET, path).query(filter).query(&paging)).await?;
            cursor = page.next_cursor;
            left = if cursor.is_some() { left.saturating_sub(page.items.len()) } else { 0 };
            page.items.into_iter().try_for_each(&mut take)?;
        }
        if cursor.is_some() {
            eprintln!("There are more; raise --limit to see them.");
        }
        Ok(())
    }

    pub(crate) async fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        filter: &impl Serialize,
        max: usize,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let keep = |item| {
            items.push(item);
            Ok(())
        };
        self.each(path, filter, max, keep).await?;
        Ok(items)
    }

    pub(crate) async fn all<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        self.list(path, &(), usize::MAX).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.base)).bearer_auth(self.key.expose_secret())
    }

    async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let reply = self.send(request.timeout(TIMEOUT)).await?.json().await;
        Ok(reply.map_err(|error| self.unusable(&describe(error)))?)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let mut pauses =
            ExponentialBuilder::new().with_min_delay(FIRST_PAUSE).with_max_times(MAX_RETRIES_WHEN_BUSY).build();
        let response = loop {
            let attempt = request.try_clone().context("the request cannot be built; check CRAWLER_API_KEY")?;
            let attempt = attempt.build().map_err(|error| self.unusable(&describe(error)))?;
            let is_get = attempt.method() == Method::GET;
            let response = self.client.execute(attempt).await.map_err(|error| self.unusable(&describe(error)))?;
            // API Gateway throttles before the function runs, so any repeat is safe. A 503 may be Lambda's limit on
            // concurrency, or come halfway through a change.
            let is_busy = response.status() == StatusCode::TOO_MANY_REQUESTS
                || (is_get && response.status() == StatusCode::SERVICE_UNAVAILABLE);
            match pauses.next().filter(|_| is_busy) {
                Some(pause) => tokio::time::sleep(pause).await,
                None => break response,
            }
        };
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        match response.json::<Refusal>().await.ok().map(|problem| problem.detail) {
            _ if status == StatusCode::UNAUTHORIZED => Err(self.unusable("it refused CRAWLER_API_KEY").into()),
            Some(detail) if status == StatusCode::NOT_FOUND => Err(NotFound(detail).into()),
            Some(detail) if status.is_client_error() => bail!("{detail}"),
            detail => Err(self.unusable(&format!("HTTP {status} {}", detail.unwrap_or_default())).into()),
        }
    }

    fn unusable(&self, cause: &str) -> Failure {
        Failure::ApiUnusable(format!("the API at {} (CRAWLER_API_URL) cannot be used: {cause}", self.base))
    }
}
