//! The key, and the headers that every reply carries.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;

use crate::ApiError;

/// Sellers' text reaches the console, so nothing may run or load but the console's own files.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

pub(crate) async fn guard(State(key): State<Arc<SecretString>>, request: Request, next: Next) -> Response {
    let mut response = if !request.uri().path().starts_with("/v1") || has_key(&request, &key) {
        next.run(request).await
    } else {
        let refusal =
            ApiError::new(StatusCode::UNAUTHORIZED, "the Authorization header must be `Bearer <the API key>`");
        ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn has_key(request: &Request, key: &SecretString) -> bool {
    let offered = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    offered.is_some_and(|(scheme, offered)| {
        scheme.eq_ignore_ascii_case("bearer") && offered.trim().as_bytes().ct_eq(key.expose_secret().as_bytes()).into()
    })
}
