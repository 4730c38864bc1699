//! Extractors whose every refusal is a problem that names the field.

use crawler_contract::ErrorDetails;
use std::{collections::BTreeSet, str::FromStr};

use axum::{
    body::{Bytes, to_bytes},
    extract::{FromRequest, FromRequestParts, Path, Query, Request},
    http::{StatusCode, request::Parts},
};
use crawler_domain::{InvalidValue, Rule};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::ApiError;

/// A JSON object. No body at all counts as an empty one.
pub(crate) struct Body<T, const MAX_KB: usize = 64>(pub(crate) T);

impl<S: Sync, T: DeserializeOwned, const MAX_KB: usize> FromRequest<S> for Body<T, MAX_KB> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self, ApiError> {
        let bytes = whole_body(request, MAX_KB * 1024).await?;
        let object: Map<String, Value> = serde_json::from_slice(if bytes.is_empty() { b"{}" } else { &bytes })
            .map_err(|error| {
                ApiError::new(StatusCode::BAD_REQUEST, format!("the body must be a JSON object: {error}"))
            })?;
        let mut body = Value::Object(object);
        require_objects(&body)?;
        make_whole_numbers_integers(&mut body);
        serde_path_to_error::deserialize(body).map(Self).map_err(|error| {
            let is_for_an_integer = ["u32", "u64", "i64"].iter().any(|kind| error.inner().to_string().ends_with(kind));
            let field = error.path().to_string();
            if is_for_an_integer {
                return InvalidValue::new(field, Rule::format("a whole number within its limits")).into();
            }
            let details = ErrorDetails::Invalid { field, rule: Rule::format(error.inner().to_string()) };
            ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, error).with(details)
        })
    }
}

pub(crate) async fn whole_body(request: Request, max_bytes: usize) -> Result<Bytes, ApiError> {
    let is_unread = request.extensions().get::<QueryIsRead>().is_none();
    if let Some(query) = request.uri().query().filter(|query| is_unread && !query.is_empty()) {
        let detail = format!("this route takes no query, so {query:.100} would be ignored; send fields in the body");
        return Err(ApiError::new(StatusCode::BAD_REQUEST, detail));
    }
    to_bytes(request.into_body(), max_bytes).await.map_err(|_| ApiError::too_large(max_bytes))
}

/// Serde would also fill a nested struct from an array, by position.
fn require_objects(value: &Value) -> Result<(), InvalidValue> {
    for (field, value) in value.as_object().into_iter().flatten() {
        if value.is_array() && ["priceGuard", "filter", "when"].contains(&field.as_str()) {
            return Err(InvalidValue::new(field.clone(), Rule::format("an object")));
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            if item.is_array() {
                return Err(InvalidValue::new(field.clone(), Rule::format("a list that holds no lists")));
            }
            require_objects(item).map_err(|invalid| invalid.within(format_args!("{field}[{index}]")))?;
        }
    }
    Ok(())
}

/// JSON has one kind of number, and some languages write 7 as `7.0`.
fn make_whole_numbers_integers(value: &mut Value) {
    const MAX_EXACT: f64 = (1u64 << 53) as f64;
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole_numbers_integers),
        Value::Object(fields) => fields.values_mut().for_each(make_whole_numbers_integers),
        _ => {
            if let Some(whole) = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < MAX_EXACT) {
                *value = (whole as i64).into();
            }
        }
    }
}

#[derive(Clone)]
struct QueryIsRead;

pub(crate) struct Params<T>(pub(crate) T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let refusal = |rejection: axum::extract::rejection::QueryRejection| {
            ApiError::new(
                StatusCode::BAD_REQUEST,
                rejection.body_text().replace("Failed to deserialize query string", "in the query"),
            )
        };
        parts.extensions.insert(QueryIsRead);
        Query::try_from_uri(&parts.uri).map(|Query(params)| Self(params)).map_err(refusal)
    }
}

/// The route's one path parameter. Nothing can have a malformed id, so that is a 404.
pub(crate) struct Id<T>(pub(crate) T);

impl<S: Send + Sync, T: FromStr<Err = InvalidValue>> FromRequestParts<S> for Id<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let text = Path::<String>::from_request_parts(parts, state).await.map(|Path(text)| text).unwrap_or_default();
        text.parse().map(Self).map_err(|invalid| ApiError::from(invalid).with_status(StatusCode::NOT_FOUND))
    }
}

pub(crate) fn parsed<T: FromStr<Err = InvalidValue>>(text: Option<&str>) -> Result<Option<T>, InvalidValue> {
    text.map(str::parse).transpose()
}

pub(crate) fn all_parsed<T>(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<BTreeSet<T>, InvalidValue>
where
    T: FromStr<Err = InvalidValue> + Ord,
{
    texts.into_iter().map(|text| text.as_ref().trim().parse()).collect()
}

/// The body of a route that takes none. A field sent to it is refused rather than ignored.
pub(crate) type NoFields = Body<Empty>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Empty {}
