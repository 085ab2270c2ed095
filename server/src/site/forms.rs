//! What the pages' forms post to. Each does what an API route does, and then leads back to a page.

use axum::{
    body::Bytes,
    response::{IntoResponse, Redirect, Response},
};
use cascadeboard_board::{NamedProfile, NewLink, NewNote, Page, Result, RunEdit, TrialProfileQuery, Urls};
use cascadeboard_model::{Params, query};
use cascadeboard_score::Profile;

use super::render;
use crate::{
    auth::{Clearance, Routes},
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    let form = |act: fn(&RequestContext) -> Result<String>| {
        move |context: RequestContext, body: Bytes| submit(context, body, act)
    };
    Routes::new()
        .post("/b/{b}/links", Clearance::Read, form(create_link))
        .post("/b/{b}/notes", Clearance::Write, form(add_note))
        .post("/b/{b}/notes/{id}/delete", Clearance::Admin, form(delete_note))
        .post("/b/{b}/profiles", Clearance::Write, form(save_profile))
        .post("/b/{b}/runs/{id}/archive", Clearance::Write, form(archive))
}

/// `act` returns the address to go to.
pub async fn submit(mut context: RequestContext, body: Bytes, act: fn(&RequestContext) -> Result<String>) -> Response {
    context.params.extend(Urls::parse_query(&body).iter());
    let (state, slug) = (context.state.clone(), context.segment("b").to_owned());
    match context.blocking(act).await {
        Ok(address) => Redirect::to(&address).into_response(),
        Err(problem) => render::problem(&state, &problem, &slug).await,
    }
}

query! {
    /// The field with which every form says where it was sent from.
    pub struct BackField {
        back: Option<String>,
    }
}

/// The form's `back`, if that is a page of this benchmark, and else its leaderboard.
fn back(context: &RequestContext) -> Result<String> {
    let home = context.board().urls.page(&context.benchmark()?.row.slug, Page::Leaderboard, &Params::default());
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
    struct NoteForm {
        run: Option<String>,
        sample: Option<String>,
        author: Option<String>,
        text: Option<String>,
        /// Separated by commas.
        labels: Option<String>,
    }
}

fn add_note(context: &RequestContext) -> Result<String> {
    let NoteForm { run, sample, author, text, labels } = context.query()?;
    let note = NewNote {
        run,
        sample,
        author: author.unwrap_or_default(),
        text: text.unwrap_or_default().replace("\r\n", "\n"),
        labels: labels.unwrap_or_default().split(',').map(Into::into).collect(),
    };
    context.board().add_note(&*context.benchmark()?, note)?;
    back(context)
}

fn delete_note(context: &RequestContext) -> Result<String> {
    context.board().delete_note(&*context.benchmark()?, context.segment("id"))?;
    back(context)
}

query! {
    struct ProfileForm {
        name: Option<String>,
        trial: TrialProfileQuery,
    }
}

fn save_profile(context: &RequestContext) -> Result<String> {
    let address = back(context)?;
    let ProfileForm { name, trial } = context.query()?;
    let profile = Profile { base: trial.base.unwrap_or_default(), ignore: trial.ignore };
    let (saved, _) =
        context.board().save_profile(NamedProfile { name: name.unwrap_or_default().trim().into(), profile })?;
    Ok(format!("{address}{}profile={}", if address.contains('?') { '&' } else { '?' }, saved.name))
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
