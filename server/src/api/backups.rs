//! Everything that is stored, out as one file and back in.

use std::{fs::File, path::Path};

use axum::{Json, extract::Request};
use cascadeboard_board::{Board, Error, ErrorKind, Result, now};
use cascadeboard_model::query;
use cascadeboard_store::backup::{BackupError, Inspection, Snapshot};
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{ApiResult, imports::FileBody, streaming::attachment};
use crate::{
    auth::{Clearance, Routes},
    operations::client_address::ClientAddress,
    problem::Problem,
    state::{AppState, RequestContext},
    upload::Upload,
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Admin, routes!(back_up))
        .operation(Clearance::Admin, routes!(check))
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

impl From<&Inspection> for BackupContents {
    fn from(inspection: &Inspection) -> Self {
        let [benchmarks, runs, notes, profiles, links, tokens, shares] =
            ["benchmarks", "runs", "notes", "profiles", "links", "tokens", "shares"]
                .map(|table| inspection.contents.rows(table));
        Self { benchmarks, runs, notes, profiles, links, tokens, shares }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Damage {
    /// What is damaged, in words.
    pub subject: String,
    pub cause: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct CheckResult {
    #[serde(flatten)]
    pub contents: BackupContents,
    /// Empty if all is sound.
    #[serde(default)]
    pub damaged: Vec<Damage>,
}

impl From<&Inspection> for CheckResult {
    fn from(inspection: &Inspection) -> Self {
        let damaged = inspection.damage().into_iter().map(|one| Damage { subject: one.subject, cause: one.cause });
        Self { contents: inspection.into(), damaged: damaged.collect() }
    }
}

impl CheckResult {
    /// One for each thing that is damaged.
    pub fn lines(&self) -> Vec<String> {
        self.damaged.iter().map(|Damage { subject, cause }| format!("damaged: {subject}: {cause}")).collect()
    }
}

pub fn refuse_damage(result: &CheckResult) -> Result<()> {
    if result.damaged.is_empty() {
        return Ok(());
    }
    let message = format!("no backup was made, since stored data is damaged\n{}", result.lines().join("\n"));
    let help = "keep your earlier backup; `cascadeboard backup NEW-FILE --skip-damaged` saves all that is sound";
    Err(Error::Message { kind: ErrorKind::Internal, message, help: Some(help.into()) })
}

async fn inspected(context: RequestContext) -> Result<(Snapshot, Inspection), Problem> {
    let mut snapshot = context.board().store().snapshot().await.map_err(Error::from)?;
    let inspect = move |_: &RequestContext| {
        let inspection = snapshot.inspect(&Handle::current()).map_err(explain)?;
        Ok((snapshot, inspection))
    };
    context.blocking(inspect).await
}

/// Read everything that is stored, and name what is damaged.
#[utoipa::path(get, path = "/check", tag = "backups", responses((status = 200, body = CheckResult)))]
async fn check(context: RequestContext, client: ClientAddress) -> Result<Json<CheckResult>, Problem> {
    let _permit = context.state.backups.admit(client).await?;
    Ok(Json((&inspected(context).await?.1).into()))
}

query! {
    pub struct BackupQuery {
        /// Leave out what is damaged and what belongs to it, in place of refusing.
        skip_damaged: bool,
    }
}

/// A backup of everything that is stored, as of one moment. Imports and edits go on meanwhile.
#[utoipa::path(get, path = "/backup", tag = "backups", params(BackupQuery),
    responses((status = 200, body = inline(FileBody), content_type = "application/octet-stream")))]
async fn back_up(context: RequestContext, client: ClientAddress) -> ApiResult {
    let query: BackupQuery = context.query()?;
    let permit = context.state.backups.admit(client).await?;
    let (mut snapshot, inspection) = inspected(context).await?;
    if !query.skip_damaged {
        refuse_damage(&(&inspection).into())?;
    }
    let name = format!("cascadeboard-{}.backup", now().split('T').next().unwrap_or_default());
    Ok(attachment(permit, &name, "application/octet-stream", move |out| {
        snapshot.write_backup(&Handle::current(), &inspection, out).map_err(explain)
    }))
}

/// Fill an empty database from a backup, wholly or not at all. Tokens that are there already stay.
#[utoipa::path(post, path = "/restore", tag = "backups",
    request_body(content = inline(FileBody), content_type = "application/octet-stream"),
    responses((status = 200, body = CheckResult)))]
async fn restore(context: RequestContext, request: Request) -> Result<Json<CheckResult>, Problem> {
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

pub fn restore_from(path: &Path, board: &Board, runtime: &Handle) -> Result<CheckResult> {
    let file = File::open(path).map_err(|cause| Error::internal(format!("cannot read {}: {cause}", path.display())))?;
    let outcome = runtime.block_on(board.store().restore(file)).map_err(|error| match explain(error) {
        Error::Message { kind, message, help } => {
            Error::Message { kind, message: format!("nothing was restored: {message}"), help }
        }
        error => error,
    });
    let inspection = outcome?;
    board.refresh()?;
    Ok((&inspection).into())
}

pub fn explain(error: BackupError) -> Error {
    let kind = match error {
        BackupError::Store(error) => return error.into(),
        BackupError::Output(cause) => return cause.into(),
        BackupError::NotEmpty(_) => ErrorKind::Conflict,
        BackupError::Foreign | BackupError::Newer(_) | BackupError::Damaged(_) => ErrorKind::Invalid,
    };
    Error::Message { kind, message: error.to_string(), help: error.help().map(Into::into) }
}
