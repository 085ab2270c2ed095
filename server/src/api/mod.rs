//! `/api/v1`, one router a resource, and its OpenAPI document.

mod access;
mod backups;
mod benchmarks;
mod bulk;
mod comparisons;
mod description;
mod extract;
mod failures;
mod groups;
mod imports;
mod links;
mod reviews;
mod runs;
mod samples;
mod score_rows;
mod scores;
mod streaming;
mod triage;
pub mod warnings;

use std::sync::LazyLock;

pub use access::{ShareList, TokenList};
use axum::{
    Json,
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
pub use backups::{BackupContents, BackupQuery, CheckResult, explain, refuse_damage, restore_from};
pub use benchmarks::{BenchmarkList, StaticSite};
pub use bulk::BulkQuery;
use cascadeboard_board::{Result, Urls};
pub use comparisons::{CompareQuery, GATE_HEADER, GateQuery, Margin, RunPair};
pub use groups::{CompareGroupsQuery, Grouping};
pub use imports::ImportAnswer;
pub use links::ProfileList;
pub use runs::{RunCopy, RunList};
pub use score_rows::{RowFormat, ScoresQuery};
pub use scores::LeaderboardQuery;
use serde::Serialize;
use utoipa::{
    ToSchema,
    openapi::{self, Server},
};
use utoipa_axum::routes;

use crate::{
    auth::{Clearance, Routes},
    problem::Problem,
    state::{AppState, RequestContext},
};

const PREFIX: &str = "/api/v1";

type ApiResult = Result<Response, Problem>;
type Made<T> = Result<(StatusCode, Json<T>), Problem>;

pub fn routes() -> Routes<AppState> {
    let describe = async |State(state): State<AppState>| Json(document(&state.board.urls));
    Routes::new()
        .operation(Clearance::Scores, routes!(revision))
        .merge(benchmarks::routes())
        .merge(imports::routes())
        .merge(runs::routes())
        .merge(bulk::routes())
        .merge(scores::routes())
        .merge(score_rows::routes())
        .merge(groups::routes())
        .merge(samples::routes())
        .merge(comparisons::routes())
        .merge(failures::routes())
        .merge(triage::routes())
        .merge(links::routes())
        .merge(reviews::routes())
        .merge(access::routes())
        .merge(backups::routes())
        .get("/openapi.json", Clearance::Anyone, describe)
        .under(PREFIX)
}

pub fn document(urls: &Urls) -> openapi::OpenApi {
    static DOCUMENT: LazyLock<openapi::OpenApi> = LazyLock::new(|| description::complete(routes().into_openapi()));
    let mut document = DOCUMENT.clone();
    document.servers = (!urls.base().is_empty()).then(|| vec![Server::new(urls.public(urls.base()))]);
    document
}

#[derive(Serialize, ToSchema)]
struct Revision {
    /// Rises whenever anything is imported, edited, deleted or noted.
    revision: i64,
    /// Changes when the caller gains or loses a token or a share link. Left out for one who has neither.
    #[serde(skip_serializing_if = "Option::is_none")]
    access: Option<String>,
}

/// Has anything changed?
#[utoipa::path(get, path = "/revision", tag = "server", responses((status = 200, body = Revision)))]
async fn revision(context: RequestContext) -> Json<Revision> {
    Json(Revision { revision: context.board().revision(), access: context.state.access_mark() })
}

impl RequestContext {
    /// Answers with JSON, which is also written off the async threads.
    async fn json<T: Serialize>(self, question: impl FnOnce(&Self) -> Result<T> + Send + 'static) -> ApiResult {
        self.blocking(|context| Ok(Json(question(context)?).into_response())).await
    }
}

fn typed(media_type: &'static str, text: String) -> Response {
    ([(header::CONTENT_TYPE, media_type)], text).into_response()
}
