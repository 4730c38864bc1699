//! Keys and their roles, and the headers that every reply carries.

use std::sync::Arc;

use axum::{
    extract::{MatchedPath, Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use crawler_contract::{ErrorDetails, Identity};
use crawler_domain::Role;
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;

use crate::{ApiError, AppState};

/// Sellers' text reaches the console, so nothing may run or load but the console's own files.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

pub(crate) struct Gate {
    pub(crate) state: Arc<AppState>,
    /// The key in the settings.
    pub(crate) admin_key: SecretString,
}

pub(crate) async fn guard(State(gate): State<Arc<Gate>>, mut request: Request, next: Next) -> Response {
    let path = request.uri().path();
    let mut response = if path.starts_with("/v1") || path == "/metrics" {
        match gate.admit(offered_key(&request), role_needed(&request)).await {
            Ok(identity) => {
                request.extensions_mut().insert(identity);
                next.run(request).await
            }
            Err(refusal) => refusal.into_response(),
        }
    } else {
        next.run(request).await
    };
    if response.status() == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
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

impl Gate {
    async fn admit(&self, offered: Option<String>, needed: Role) -> Result<Identity, ApiError> {
        let offered = offered.unwrap_or_default();
        if offered.as_bytes().ct_eq(self.admin_key.expose_secret().as_bytes()).into() {
            return Ok(Identity { name: None, role: Role::Admin });
        }
        match self.state.queries.keys.identify(&offered).await? {
            Some(identity) if identity.role >= needed => Ok(identity),
            Some(Identity { role, .. }) => Err(ApiError::new(
                StatusCode::FORBIDDEN,
                format!("this needs a key with the role {needed}, and this key's is {role}"),
            )
            .with(ErrorDetails::Forbidden { needed })),
            None => {
                Err(ApiError::new(StatusCode::UNAUTHORIZED, "the Authorization header must be `Bearer <the API key>`"))
            }
        }
    }
}

fn offered_key(request: &Request) -> Option<String> {
    let (scheme, key) = request.headers().get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| key.trim().to_owned())
}

/// What is not named here is an admin's.
fn role_needed(request: &Request) -> Role {
    let route = request.extensions().get::<MatchedPath>().map_or("", MatchedPath::as_str);
    match (request.method(), route) {
        // A backup holds the keys.
        (_, "/v1/backup") => Role::Admin,
        (&Method::GET | &Method::HEAD, _) | (&Method::POST, "/v1/filters/preview" | "/v1/offer-rules/preview") => {
            Role::Read
        }
        (&Method::POST, "/v1/products/{itemNo}/check" | "/v1/products/{itemNo}/refresh" | "/v1/sheets/weights")
        | (&Method::POST, "/v1/reservations/{id}/pay" | "/v1/reservations/{id}/cancel")
        | (&Method::PUT, "/v1/sellers/{id}/demand" | "/v1/demand" | "/v1/reservations/{id}") => Role::Shop,
        _ => Role::Admin,
    }
}
