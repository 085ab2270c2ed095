//! What the pages' forms post to. Each does what an API route does, and then leads back to a page.

use axum::{
    body::Bytes,
    response::{IntoResponse, Redirect, Response},
};
use cascadeboard_board::{NamedProfile, NewLink, NewNote, Page, Result, RunEdit, Urls};
use cascadeboard_model::Params;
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

fn field(context: &RequestContext, name: &str) -> String {
    context.params.get(name).unwrap_or_default().into()
}

/// The form's `back`, if that is a page of this benchmark, and else its leaderboard.
fn back(context: &RequestContext) -> Result<String> {
    let home = context.board().urls.page(&context.benchmark()?.row.slug, Page::Leaderboard, &Params::default());
    let is_ours = |address: &&str| address.starts_with(&home) && address.bytes().all(|byte| byte.is_ascii_graphic());
    Ok(context.params.get("back").filter(is_ours).map_or(home.clone(), Into::into))
}

fn create_link(context: &RequestContext) -> Result<String> {
    let link = NewLink { page: field(context, "page"), query: field(context, "query"), anchor: String::new() };
    context.board().follow_link(&context.board().create_link(&*context.benchmark()?, &link)?.id)
}

fn add_note(context: &RequestContext) -> Result<String> {
    let note = NewNote {
        run: context.params.get("run").map(Into::into),
        sample: context.params.get("sample").map(Into::into),
        author: field(context, "author"),
        text: field(context, "text").replace("\r\n", "\n"),
        labels: field(context, "labels").split(',').map(Into::into).collect(),
    };
    context.board().add_note(&*context.benchmark()?, note)?;
    back(context)
}

fn delete_note(context: &RequestContext) -> Result<String> {
    context.board().delete_note(&*context.benchmark()?, context.segment("id"))?;
    back(context)
}

fn save_profile(context: &RequestContext) -> Result<String> {
    let address = back(context)?;
    let profile = Profile {
        base: context.params.keyword("base")?.unwrap_or_default(),
        ignore: context.params.all("ignore").map(Into::into).collect(),
    };
    let (saved, _) =
        context.board().save_profile(NamedProfile { name: field(context, "name").trim().into(), profile })?;
    Ok(format!("{address}{}profile={}", if address.contains('?') { '&' } else { '?' }, saved.name))
}

fn archive(context: &RequestContext) -> Result<String> {
    context.board().edit_run(
        context.run()?.1,
        RunEdit { archived: Some(context.params.switch("archived")?), ..RunEdit::default() },
    )?;
    back(context)
}
