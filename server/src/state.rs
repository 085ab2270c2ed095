//! What every request shares.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use axum::{
    extract::{FromRequestParts, Path},
    http::request::Parts,
};
use cascadeboard_app::Site;
use cascadeboard_board::{Benchmark, Board, Error, Result, RunRow, Scope, Urls, access::Viewer, questions::Focus};
use cascadeboard_formats::Options;
use cascadeboard_model::{Params, Query, ViewQuery};

use crate::{
    assets,
    auth::{AuthConfig, Authenticator},
    operations::{downloads::DownloadLimiter, metrics::Metrics, work_limiter::WorkLimiter},
    problem::Problem,
    staged_uploads::StagedUploads,
};

#[derive(Clone)]
pub struct AppState {
    /// For the holder of a share link, only what that shows.
    pub board: Arc<Board>,
    pub auth_config: AuthConfig,
    pub(crate) viewer: Viewer,
    pub(crate) authenticator: Arc<Authenticator>,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) work_limiter: Arc<WorkLimiter>,
    pub(crate) exports: Arc<DownloadLimiter>,
    pub(crate) backups: Arc<DownloadLimiter>,
    pub(crate) staged_uploads: Arc<StagedUploads>,
    pub(crate) site: Arc<Site>,
    /// The most bytes that an upload may hold, before or after decompression.
    pub max_upload: u64,
}

impl AppState {
    pub fn new(board: Board) -> Self {
        let site = Arc::new(assets::site(board.urls.clone()));
        let board = Arc::new(board);
        Self {
            authenticator: Arc::new(Authenticator::new(board.clone())),
            board,
            auth_config: AuthConfig::default(),
            viewer: Viewer::Owner,
            metrics: Arc::default(),
            work_limiter: Arc::default(),
            exports: Arc::new(DownloadLimiter::of_exports()),
            backups: Arc::new(DownloadLimiter::of_backups()),
            staged_uploads: Arc::default(),
            site,
            max_upload: Options::default().max_bytes,
        }
    }

    /// A mark that changes when the viewer loses a token or a share link. `None` for one who needs neither.
    pub(crate) fn access_mark(&self) -> Option<String> {
        // Every token may read everything, so only a guest has links.
        let access = || format!("{:?}", self.board.open_links().collect::<BTreeSet<_>>());
        self.viewer.has_credential().then(|| format!("{:016x}", xxhash_rust::xxh3::xxh3_64(access().as_bytes())))
    }
}

/// A request's path and query parameters, with the board to ask.
pub struct RequestContext {
    pub state: AppState,
    pub params: Params,
    path: HashMap<String, String>,
}

impl FromRequestParts<AppState> for RequestContext {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self, Problem> {
        let Path(path) = Path::from_request_parts(parts, state)
            .await
            .map_err(|_| Error::not_found("the address is not valid UTF-8", "check that all of the link was copied"))?;
        Ok(Self {
            // The guard puts there the state that this viewer may see. A command on the database passes no guard.
            state: parts.extensions.get::<AppState>().unwrap_or(state).clone(),
            params: Urls::parse_query(parts.uri.query().unwrap_or_default().as_bytes()),
            path,
        })
    }
}

impl RequestContext {
    /// Runs `work` off the async threads, since the board blocks.
    pub async fn blocking<T: Send + 'static>(
        self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        let limiter = self.state.work_limiter.clone();
        Ok(limiter.run(move || work(&self)).await.map_err(Error::internal)??)
    }

    pub fn board(&self) -> &Board {
        &self.state.board
    }

    pub fn segment(&self, name: &str) -> &str {
        self.path.get(name).map_or("", String::as_str)
    }

    pub fn benchmark(&self) -> Result<Arc<Benchmark>> {
        self.board().benchmark(self.segment("b"))
    }

    pub fn run(&self) -> Result<(Arc<Benchmark>, RunRow)> {
        let benchmark = self.benchmark()?;
        self.board().run(&benchmark, self.segment("id")).map(|run| (benchmark, run))
    }

    pub fn query<Q: Query>(&self) -> Result<Q> {
        Ok(Q::parse(&self.params)?)
    }

    pub fn scope(&self, view: &ViewQuery) -> Result<Scope> {
        self.board().scope(&self.benchmark()?, view)
    }

    pub fn focused_scope(&self, view: &ViewQuery, focus: &Focus) -> Result<Scope> {
        self.board().scope_focused(&self.benchmark()?, view, &focus.runs)
    }
}
