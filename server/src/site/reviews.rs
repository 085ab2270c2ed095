//! What the forms for saved views and reviews post to.

use cascadeboard_board::{NewReview, NewSavedView, Page, REVIEW_PREFIX, Result};
use cascadeboard_model::{Decision, Params, query};

use super::forms::{LinkForm, Outcome, back, submit, submit_fields};
use crate::{
    auth::{Clearance, Routes},
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .post("/b/{b}/save-view", Clearance::Write, |context, body| submit(context, body, save_view))
        .post("/b/{b}/views/{id}/delete", Clearance::Write, |context, body| submit(context, body, delete_view))
        .post("/b/{b}/save-review", Clearance::Write, |context, body| submit_fields(context, body, save_review))
        .post("/b/{b}/reviews/{id}/delete", Clearance::Write, |context, body| submit(context, body, delete_review))
}

query! {
    struct ViewForm {
        link: LinkForm,
        name: Option<String>,
    }
}

fn save_view(context: &RequestContext) -> Result<String> {
    let ViewForm { link: LinkForm { page, query }, name } = context.query()?;
    let [name, page, query] = [name, page, query].map(Option::unwrap_or_default);
    context.board().save_view(&*context.benchmark()?, NewSavedView { name, page, query })?;
    Ok(super::forms::page_url(context, Page::Reviews)? + "#views")
}

fn delete_view(context: &RequestContext) -> Result<String> {
    context.board().delete_view(&*context.benchmark()?, context.segment("id"))?;
    back(context)
}

query! {
    struct ReviewForm {
        /// Of the review that is edited.
        id: Option<String>,
        title: Option<String>,
        summary: Option<String>,
        verdict: Decision,
        author: Option<String>,
        base: Option<String>,
        candidate: Option<String>,
        query: Option<String>,
        /// One a line.
        criteria: Option<String>,
        "view" => views: Vec<String>,
        /// The database's, when the form was shown.
        revision: Option<String>,
    }
}

fn save_review(context: &RequestContext) -> Result<Outcome> {
    let ReviewForm { id, title, summary, verdict, author, base, candidate, query, criteria, views, revision } =
        context.query()?;
    let [title, summary, author, base, candidate, query, criteria] =
        [title, summary, author, base, candidate, query, criteria]
            .map(|text| text.unwrap_or_default().replace("\r\n", "\n"));
    let criteria = criteria.lines().map(Into::into).collect();
    let (review, benchmark) =
        (NewReview { title, summary, verdict, author, base, candidate, query, criteria, views }, context.benchmark()?);
    match context.board().save_review(&benchmark, id.as_deref(), &review, &context.state.viewer, revision.as_deref()) {
        Ok(id) => Ok(Outcome::Stored(context.board().urls.below(
            &benchmark.row.slug,
            &format!("{REVIEW_PREFIX}{id}"),
            &Params::default(),
        ))),
        // The form has no place for an error beside these.
        Err(("id" | "query" | "views", error)) => Err(error),
        Err((field, error)) => Ok(Outcome::Refused { address: back(context)?, field, error }),
    }
}

fn delete_review(context: &RequestContext) -> Result<String> {
    context.board().delete_review(&*context.benchmark()?, context.segment("id"), &context.state.viewer)?;
    super::forms::page_url(context, Page::Reviews)
}
