//! The admin API and the console, behind an HTTP API.

use std::sync::Arc;

use crawler_api::AppState;
use crawler_aws::Function;
use crawler_engine::{Admin, Checker, Checkout, Feed, Queries};
use lambda_http::Error;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let router = Function::start(async |function| {
        let function = function.with_secrets().await?;
        let key = function.env.api_key()?.ok_or("CRAWLER_API_KEY_SECRET_ID must be set")?;
        let limiter = function.limiter().await?;
        let outlets = function.outlets()?;
        let queries = Queries::new(&function.context, limiter.clone(), outlets.default_kind());
        let checker =
            Arc::new(Checker::new(function.context.clone(), function.fetcher(limiter.clone())?, function.archive()?));
        let checkout = Checkout::new(function.context.clone(), checker.clone());
        let feed = Feed::new(function.context.clone());
        let admin = Admin::new(function.context, limiter, outlets);
        Ok(crawler_api::router(Arc::new(AppState { admin, checker, checkout, feed, queries }), key, Default::default()))
    });
    lambda_http::run(router.await?).await
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_sample_event_decodes() {
        let request = lambda_http::request::from_str(include_str!("../../../events/admin-api.json")).unwrap();
        assert_eq!((request.method().as_str(), request.uri().path()), ("GET", "/v1/status"));
    }
}
