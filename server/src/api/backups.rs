//! Everything that is stored, out as one file and back in.

use std::{fs::File, path::Path};

use axum::{Json, extract::Request};
use cascadeboard_board::{Board, Error, ErrorKind, Result, now};
use cascadeboard_store::backup::{BackupError, Contents};
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{ApiResult, imports::FileBody, streaming::attachment};
use crate::{
    auth::{Clearance, Routes},
    problem::Problem,
    state::{AppState, RequestContext},
    upload::Upload,
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Admin, routes!(back_up))
        .operation(Clearance::Admin, routes!(restore))
        .without_body_limit()
}

/// How many of each the backup holds.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct BackupContents {
    pub benchmarks: usize,
    pub runs: usize,
    pub notes: usize,
    pub profiles: usize,
    pub links: usize,
    pub tokens: usize,
    pub shares: usize,
}

impl From<Contents> for BackupContents {
    fn from(contents: Contents) -> Self {
        let [benchmarks, runs, notes, profiles, links, tokens, shares] =
            ["benchmarks", "runs", "notes", "profiles", "links", "tokens", "shares"].map(|table| contents.rows(table));
        Self { benchmarks, runs, notes, profiles, links, tokens, shares }
    }
}

/// A backup of everything that is stored, as of one moment. Imports and edits go on meanwhile.
#[utoipa::path(get, path = "/backup", tag = "backups",
    responses((status = 200, body = inline(FileBody), content_type = "application/octet-stream")))]
async fn back_up(context: RequestContext) -> ApiResult {
    let snapshot = context.board().store().snapshot().await.map_err(Error::from)?;
    let name = format!("cascadeboard-{}.backup", now().split('T').next().unwrap_or_default());
    Ok(attachment(&name, "application/octet-stream", |out| {
        snapshot.write_backup(&Handle::current(), out).map_err(explain)
    }))
}

/// Fill an empty database from a backup, wholly or not at all. Tokens that are there already stay.
#[utoipa::path(post, path = "/restore", tag = "backups",
    request_body(content = inline(FileBody), content_type = "application/octet-stream"),
    responses((status = 200, body = BackupContents)))]
async fn restore(context: RequestContext, request: Request) -> Result<Json<BackupContents>, Problem> {
    let upload = Upload::receive(request, context.params.clone(), context.state.max_upload).await?;
    let restore = move |context: &RequestContext| {
        // Bound whole, so that its folder lives until the file is read.
        let upload = upload;
        let [(input, _)] = upload.files.inputs.as_slice() else {
            return Err(Error::invalid("a restore takes one file", "send the backup as the body"));
        };
        restore_from(&input.path, context.board(), &Handle::current())
    };
    context.blocking(restore).await.map(Json)
}

pub fn restore_from(path: &Path, board: &Board, runtime: &Handle) -> Result<BackupContents> {
    let file = File::open(path).map_err(|cause| Error::internal(format!("cannot read {}: {cause}", path.display())))?;
    let contents = runtime.block_on(board.store().restore(file)).map_err(explain)?;
    board.refresh()?;
    Ok(contents.into())
}

fn explain(error: BackupError) -> Error {
    let kind = match error {
        BackupError::Store(error) => return error.into(),
        BackupError::Output(cause) => return cause.into(),
        BackupError::NotEmpty(_) => ErrorKind::Conflict,
        BackupError::Foreign | BackupError::Newer(_) | BackupError::Damaged(_) => ErrorKind::Invalid,
    };
    Error::Message { kind, message: format!("nothing was restored: {error}"), help: error.help().map(Into::into) }
}
