//! The routes that read a spreadsheet. They change nothing: the caller shows what was read, and then applies it in parts
//! that each fit in a request.

use axum::{
    Json,
    extract::{FromRequest, Request},
    http::StatusCode,
};
use crawler_contract::{ErrorDetails, SellerRow, SheetContent, Weight};
use crawler_sheets::{BadFile, read_sellers, read_weights};
use utoipa_axum::routes;

use crate::{
    ApiError,
    input::whole_body,
    state::{Reply, Routes},
};

/// Lambda takes 6 MB, and a file reaches it in Base64.
pub const MAX_UPLOAD_BYTES: usize = 4 * 1024 * 1024;

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(read_seller_sheet)).routes(routes!(read_weight_sheet))
}

#[derive(utoipa::ToSchema)]
#[schema(value_type = String, format = Binary)]
struct File(axum::body::Bytes);

impl<S: Sync> FromRequest<S> for File {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self, ApiError> {
        whole_body(request, MAX_UPLOAD_BYTES).await.map(Self)
    }
}

impl File {
    async fn read<T: Send + 'static>(self, read: fn(&[u8]) -> Result<T, BadFile>) -> Reply<T> {
        let content = tokio::task::spawn_blocking(move || read(&self.0)).await?;
        content.map(Json).map_err(|refusal| {
            ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, &refusal)
                .with(ErrorDetails::BadFile { faults: refusal.faults, more: refusal.more })
        })
    }
}

/// Read a file of sellers, for /v1/sheets/sellers/import
#[utoipa::path(post, path = "/v1/sheets/sellers", tag = "sellers",
    request_body(content = inline(File), content_type = "application/octet-stream", description = "CSV or a workbook, up to 4 MB"),
    responses((status = 200, description = "What it holds", body = SheetContent<SellerRow>)))]
async fn read_seller_sheet(file: File) -> Reply<SheetContent<SellerRow>> {
    file.read(read_sellers).await
}

/// Read a file of weights, for /v1/demand
#[utoipa::path(post, path = "/v1/sheets/weights", tag = "products",
    request_body(content = inline(File), content_type = "application/octet-stream", description = "CSV or a workbook, up to 4 MB"),
    responses((status = 200, description = "What it holds", body = SheetContent<Weight>)))]
async fn read_weight_sheet(file: File) -> Reply<SheetContent<Weight>> {
    file.read(read_weights).await
}
