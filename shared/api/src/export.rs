//! The route that gives products as a file, in parts that API Gateway carries and waits for.

use axum::{
    extract::State,
    http::{StatusCode, header},
    response::{AppendHeaders, IntoResponse, Response},
};
use crawler_contract::{ExportFormat, ExportQuery, ProductQuery};
use crawler_domain::ProductFilter;
use crawler_engine::Descriptions;
use crawler_sheets::{Export, ExportError, ExportLayout, Rows};
use crawler_store::PageRequest;
use tokio::time::Instant;
use utoipa_axum::routes;

use crate::{
    ApiError, AppState,
    input::{Params, parsed},
    paging::{LARGE_ITEMS_AT_ONCE, MAX_PAGE_BYTES, MAX_PAGE_TIME},
    products::filter_of,
    state::{App, Routes},
};

const FOUND_AT_ONCE: usize = 1_000;
const PRODUCTS_AT_ONCE: usize = 100;
/// A workbook is compressed, to less than half.
const MAX_WORKBOOK_TEXT_BYTES: usize = 8 * 1024 * 1024;

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(export_products))
}

/// Export products as a workbook, CSV or JSON Lines
#[utoipa::path(get, path = "/v1/export", operation_id = "export_products", tag = "products", params(ExportQuery),
    responses((status = 200, description = "One part. The parts of a text format are joined; each workbook is whole",
        headers(("Next-Cursor" = String, description = "The next part's cursor, if there is more")),
        content((String = "text/csv"), (String = "application/jsonl"),
            (String = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")))))]
async fn export_products(State(app): App, Params(query): Params<ExportQuery>) -> Result<Response, ApiError> {
    let ExportQuery { format, by_size, language, q, seller_id, brand, sold_out, min_price, max_price, removed, cursor } =
        query;
    let search =
        ProductQuery { q, seller_id, brand, sold_out, min_price, max_price, removed, limit: None, cursor: None };
    let (filter, format) = (filter_of(&search)?, format.unwrap_or_default());
    let rows = if by_size == Some(true) { Rows::BySize } else { Rows::ByProduct };
    let language = parsed(language.as_deref())?.unwrap_or_default();

    let mut export = Export::new(ExportLayout { format, rows, language }, Vec::new());
    let cursor = cursor.filter(|cursor| !cursor.is_empty());
    if cursor.is_none() || format == ExportFormat::Xlsx {
        export.write_titles()?;
    }
    let next = write_part(&app, &mut export, format, &filter, cursor).await?;
    let file = tokio::task::spawn_blocking(|| export.finish()).await??;
    let content_type = match format {
        ExportFormat::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        ExportFormat::Csv => "text/csv; charset=utf-8",
        ExportFormat::Jsonl => "application/jsonl",
    };
    let next = AppendHeaders(next.map(|cursor| ("next-cursor", cursor)));
    Ok(([(header::CONTENT_TYPE, content_type)], next, file).into_response())
}

/// Returns the cursor of the next part.
async fn write_part(
    app: &AppState,
    export: &mut Export<Vec<u8>>,
    format: ExportFormat,
    filter: &ProductFilter,
    mut cursor: Option<String>,
) -> Result<Option<String>, ApiError> {
    let (descriptions, limit, max_bytes) = match format {
        ExportFormat::Xlsx => (Descriptions::LeftOut, PRODUCTS_AT_ONCE, MAX_WORKBOOK_TEXT_BYTES),
        ExportFormat::Csv => (Descriptions::LeftOut, PRODUCTS_AT_ONCE, MAX_PAGE_BYTES),
        ExportFormat::Jsonl => (Descriptions::Whole, LARGE_ITEMS_AT_ONCE, MAX_PAGE_BYTES),
    };
    let (products, began) = (&app.queries.products, Instant::now());
    let mut found = products.search(filter, &PageRequest { limit: FOUND_AT_ONCE, cursor: cursor.clone() }).await?;
    loop {
        let page = products.of_found(&found, &PageRequest { limit, cursor }, descriptions).await?;
        for (place, product) in page.items.iter().enumerate() {
            export.write(product)?;
            if export.text_bytes() >= max_bytes && place + 1 < page.items.len() {
                return Ok(Some(product.product.item_no.to_string()));
            }
        }
        cursor = page.next;
        if cursor.is_none() || export.text_bytes() >= max_bytes || began.elapsed() >= MAX_PAGE_TIME {
            return Ok(cursor);
        }
        if cursor == found.next {
            found = products.search(filter, &PageRequest { limit: FOUND_AT_ONCE, cursor: cursor.clone() }).await?;
        }
    }
}

impl From<ExportError> for ApiError {
    fn from(error: ExportError) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}
