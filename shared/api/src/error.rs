//! Errors as RFC 9457 problems.

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use crawler_contract::ErrorDetails;
use crawler_domain::InvalidValue;
use crawler_engine::EngineError;
use crawler_store::StoreError;

#[derive(Debug)]
pub struct ApiError {
    status: StatusCode,
    detail: String,
    details: ErrorDetails,
}

impl ApiError {
    pub fn new(status: StatusCode, detail: impl ToString) -> Self {
        let details = match status {
            StatusCode::UNAUTHORIZED => ErrorDetails::BadKey,
            StatusCode::GONE => ErrorDetails::CursorGone,
            StatusCode::CONFLICT | StatusCode::REQUEST_TIMEOUT | StatusCode::SERVICE_UNAVAILABLE => ErrorDetails::Busy,
            _ if status.is_server_error() => ErrorDetails::Failed,
            _ => ErrorDetails::BadRequest,
        };
        Self { status, detail: detail.to_string(), details }
    }

    pub fn too_large(max_bytes: usize) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the body must be at most {} KB", max_bytes / 1024))
            .with(ErrorDetails::TooLarge { max_bytes })
    }

    /// In place of the details that its status implies.
    pub(crate) fn with(self, details: ErrorDetails) -> Self {
        Self { details, ..self }
    }

    pub(crate) fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let body = crawler_contract::ApiError {
            kind: "about:blank".to_owned(),
            title: self.status.canonical_reason().unwrap_or_default().to_owned(),
            status: self.status.as_u16(),
            detail: self.detail,
            details: self.details,
        };
        (self.status, [(header::CONTENT_TYPE, "application/problem+json")], Json(body)).into_response()
    }
}

impl From<EngineError> for ApiError {
    fn from(error: EngineError) -> Self {
        let status = match &error {
            EngineError::Invalid(_) => StatusCode::UNPROCESSABLE_ENTITY,
            EngineError::Illegal(_) | EngineError::Store(StoreError::Conflict) => StatusCode::CONFLICT,
            EngineError::CursorGone(_) => StatusCode::GONE,
            EngineError::NotFound { .. } => StatusCode::NOT_FOUND,
            EngineError::Store(StoreError::BadCursor) => StatusCode::BAD_REQUEST,
            EngineError::Store(StoreError::Unavailable(_)) | EngineError::Service(_) => StatusCode::SERVICE_UNAVAILABLE,
            EngineError::Store(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        if status.is_server_error() {
            tracing::error!(%error, "a request failed");
        }
        let plain = Self::new(status, &error);
        match error {
            EngineError::Invalid(InvalidValue { field, rule }) => {
                plain.with(ErrorDetails::Invalid { field: field.into(), rule })
            }
            EngineError::Illegal(illegal) => plain.with(ErrorDetails::Illegal { obstacle: illegal.obstacle }),
            EngineError::NotFound { subject, id } => plain.with(ErrorDetails::NotFound { subject, id }),
            _ => plain,
        }
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        EngineError::from(error).into()
    }
}

impl From<InvalidValue> for ApiError {
    fn from(error: InvalidValue) -> Self {
        EngineError::from(error).into()
    }
}

impl From<tokio::task::JoinError> for ApiError {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}
