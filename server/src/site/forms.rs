//! What the pages' forms post to. Each does what an API route does, and then leads back to a page.

use axum::{
    body::Bytes,
    response::{IntoResponse, Redirect, Response},
};
use cascadeboard_app::{FormRefusal, PageResponse, pages};
use cascadeboard_board::{
    BulkEdit, Error, ErrorKind, NamedProfile, NewLink, Page, Result, RunEdit, RunSelection, TrialProfileQuery, Urls,
};
use cascadeboard_model::{Params, Query, ViewQuery, query};
use cascadeboard_score::Profile;
use tokio::runtime::Handle;

use super::render;
use crate::{
    auth::{Clearance, Routes},
    importing::pair,
    problem::Problem,
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    let form = |act: fn(&RequestContext) -> Result<String>| {
        move |context: RequestContext, body: Bytes| submit(context, body, act)
    };
    Routes::new()
        .post("/b/{b}/links", Clearance::Read, form(create_link))
        .post("/b/{b}/profiles", Clearance::Write, |context, body| submit_fields(context, body, save_profile))
        .post("/b/{b}/runs/{id}/archive", Clearance::Write, form(archive))
        .post("/b/{b}/edit-runs", Clearance::Write, |context, body| submit_fields(context, body, edit_runs))
        .post("/b/{b}/delete-runs", Clearance::Admin, form(delete_runs))
}

/// `act` returns the address to go to.
pub async fn submit(context: RequestContext, body: Bytes, act: fn(&RequestContext) -> Result<String>) -> Response {
    submit_fields(context, body, move |context| act(context).map(Outcome::Stored)).await
}

/// What became of a form that the reader filled in.
pub enum Outcome {
    /// With the address to go to.
    Stored(String),
    /// The form is on the page at `address`, which is shown again with `error` beside `field`.
    Refused { address: String, field: &'static str, error: Error },
}

pub async fn submit_fields(
    mut context: RequestContext,
    body: Bytes,
    act: impl FnOnce(&RequestContext) -> Result<Outcome> + Send + 'static,
) -> Response {
    context.params.extend(Urls::parse_query(&body).iter());
    let (state, slug) = (context.state.clone(), context.segment("b").to_owned());
    let respond = move |context: &RequestContext| match act(context)? {
        Outcome::Stored(address) => Ok(Redirect::to(&address).into_response()),
        Outcome::Refused { address, field, error } => {
            let PageResponse::Page(page) = page_at(context, &address)? else { return Err(error) };
            let page = page.refusing(FormRefusal::new(context.params.clone(), field, &error));
            Ok(Handle::current().block_on(render::document(
                &context.state,
                Problem::from(&error).status_code(),
                page,
                0,
            )))
        }
    };
    match context.blocking(respond).await {
        Ok(response) => response,
        Err(problem) => render::problem(&state, &problem, &slug).await,
    }
}

/// `address` is that of a page of the request's benchmark.
fn page_at(context: &RequestContext, address: &str) -> Result<PageResponse> {
    let (benchmark, address) = (context.benchmark()?, address.split('#').next().unwrap_or_default());
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    let home = context.board().urls.page(&benchmark.row.slug, Page::Leaderboard, &Params::default());
    let below = path.strip_prefix(&home).unwrap_or_default().trim_matches('/');
    pages::of_benchmark(context.board(), benchmark, below, Urls::parse_query(query.as_bytes()))
}

query! {
    /// The field with which every form says where it was sent from.
    pub struct BackField {
        back: Option<String>,
    }
}

/// The form's `back`, if that is a page of this benchmark, and else its leaderboard.
pub fn back(context: &RequestContext) -> Result<String> {
    let home = page_url(context, Page::Leaderboard)?;
    let is_ours = |address: &String| address.starts_with(&home) && address.bytes().all(|byte| byte.is_ascii_graphic());
    Ok(context.query::<BackField>()?.back.filter(is_ours).unwrap_or(home))
}

query! {
    pub struct LinkForm {
        page: Option<String>,
        query: Option<String>,
    }
}

fn create_link(context: &RequestContext) -> Result<String> {
    let LinkForm { page, query } = context.query()?;
    let link = NewLink { page: page.unwrap_or_default(), query: query.unwrap_or_default(), anchor: String::new() };
    context.board().follow_link(&context.board().create_link(&*context.benchmark()?, &link)?.id)
}

query! {
    struct ProfileForm {
        name: Option<String>,
        trial: TrialProfileQuery,
    }
}

fn save_profile(context: &RequestContext) -> Result<Outcome> {
    let (board, slug) = (context.board(), &context.benchmark()?.row.slug);
    let (ProfileForm { name, trial }, view) = (context.query()?, context.query::<ViewQuery>()?);
    let refused = |field, error| {
        Ok(Outcome::Refused { address: board.urls.page(slug, Page::Profile, &view.params()), field, error })
    };
    if let Some(error) = trial.fault() {
        return refused("ignore", error);
    }
    let profile = Profile { base: trial.base.unwrap_or_default(), ignore: trial.ignore };
    let name = match board.save_profile(NamedProfile { name: name.unwrap_or_default().trim().into(), profile }) {
        Err(error) if matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Conflict) => {
            return refused("name", error);
        }
        saved => saved?.0.name,
    };
    let leaderboard = || {
        board.urls.page(slug, Page::Leaderboard, &ViewQuery { profile: Default::default(), ..view.clone() }.params())
    };
    let address = if context.params.get("back").is_some() { back(context)? } else { leaderboard() };
    Ok(Outcome::Stored(format!("{address}{}profile={name}", if address.contains('?') { '&' } else { '?' })))
}

query! {
    struct ArchiveForm {
        archived: bool,
    }
}

fn archive(context: &RequestContext) -> Result<String> {
    let ((_, run), ArchiveForm { archived }) = (context.run()?, context.query()?);
    context.board().edit_run(&run, RunEdit { archived: Some(archived), ..RunEdit::default() })?;
    back(context)
}

query! {
    struct BulkForm {
        selection: RunSelection,
        if_match: String,
        /// `true` or `false`.
        archived: Option<String>,
        /// `NAME=VALUE`.
        tag: Option<String>,
    }
}

fn edit_runs(context: &RequestContext) -> Result<Outcome> {
    let (BulkForm { selection, if_match, archived, tag }, board) = (context.query()?, context.board());
    let tags = match tag.as_deref().map(|tag| pair("tag", tag.trim())).transpose() {
        Ok(tag) => tag.map(|(name, value)| (name.trim().into(), value.trim().into())).into_iter().collect(),
        Err(error) => return Ok(Outcome::Refused { address: back(context)?, field: "tag", error }),
    };
    let archived = archived.map(|_| context.params.switch("archived")).transpose()?;
    board.edit_runs(
        board.preview_bulk(&*context.benchmark()?, &selection, Some(&if_match))?,
        &BulkEdit { archived, tags },
    )?;
    // A filter on a tag that the edit has removed would be refused.
    if context.benchmark()?.select_runs(&selection).is_ok() { back(context) } else { page_url(context, Page::Runs) }
        .map(Outcome::Stored)
}

fn delete_runs(context: &RequestContext) -> Result<String> {
    let (BulkForm { selection, if_match, .. }, board) = (context.query()?, context.board());
    board.delete_runs(board.preview_bulk(&*context.benchmark()?, &selection, Some(&if_match))?)?;
    // The page's filters and metric may have gone with the runs.
    page_url(context, Page::Runs)
}

pub fn page_url(context: &RequestContext, page: Page) -> Result<String> {
    Ok(context.board().urls.page(&context.benchmark()?.row.slug, page, &Params::default()))
}
