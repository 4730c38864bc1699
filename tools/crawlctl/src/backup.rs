//! Both ends of `crawlctl backup`, and `crawlctl restore`.

use std::{io::Write, path::Path, sync::Arc};

use anyhow::{Context, Result, anyhow};
use axum::{
    Router,
    body::Body,
    http::{StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use crawler_api::ApiError;
use crawler_local::LocalSystem;
use serde_json::json;
use tokio_util::io::ReaderStream;

use crate::{client::NotFound, commands::Session, output::Output};

const ROUTE: &str = "/v1/backup";

pub(crate) fn route(system: Arc<LocalSystem>) -> Router {
    let send = move || async move {
        let failed =
            |cause: String| ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, format!("the backup failed: {cause}"));
        let file =
            tokio::task::spawn_blocking(move || system.back_up()).await.map_err(|error| failed(error.to_string()))?;
        let file = file.map_err(|error| failed(error.to_string()))?;
        let length = file.metadata().map_err(|error| failed(error.to_string()))?.len();
        let headers =
            [(header::CONTENT_TYPE, "application/x-tar".to_owned()), (header::CONTENT_LENGTH, length.to_string())];
        let body = Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::from_std(file), 256 * 1024));
        Ok::<_, ApiError>((headers, body).into_response())
    };
    Router::new().route(ROUTE, get(send))
}

/// An earlier backup at `path` is replaced only once the new one is whole.
pub(crate) async fn save(path: &Path, Session { api, out }: &Session) -> Result<()> {
    let cannot_write = || format!("cannot write {}", path.display());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // A temporary file is readable by its owner only, as a file that holds keys should be.
    let mut draft = tempfile::NamedTempFile::new_in(folder).with_context(cannot_write)?;
    let mut reply = api.download(ROUTE).await.map_err(|error| match error.is::<NotFound>() {
        false => error,
        true => anyhow!("only `serve` can be backed up this way; on AWS, use the table's point-in-time recovery"),
    })?;
    let mut bytes = 0;
    while let Some(chunk) = reply.chunk().await.context("the backup was cut short")? {
        draft.write_all(&chunk).with_context(cannot_write)?;
        bytes += chunk.len();
    }
    draft.as_file().sync_all().with_context(cannot_write)?;
    draft.persist(path).with_context(cannot_write)?;
    let file = path.display().to_string();
    out.done(
        &json!({"file": file, "bytes": bytes}),
        format!("Saved {bytes} bytes to {file}. It holds the keys, so keep it private."),
    )
}

pub(crate) fn restore(file: &Path, data: &Path, out: Output) -> Result<()> {
    crawler_local::restore(file, data)?;
    let data = data.display().to_string();
    let next = [format!("crawlctl serve --data {data}"), "crawlctl sellers resync SELLER".to_owned()];
    out.say(format!("Restored. Start it with: {}", next[0]))?;
    out.say("Your shop may hold newer versions than this backup knows of, and would ignore the next events.")?;
    out.done(
        &json!({"data": data, "next": next}),
        format!("So run this for each seller that `crawlctl status` names: {}", next[1]),
    )
}
