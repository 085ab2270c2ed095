//! The form that writes or edits a review.

use cascadeboard_board::{NewReview, Result, Review, Urls, access::Clearance};
use cascadeboard_model::{Baseline, Decision, Keyword, OnFailure, Page, Params, Query, RunRef, ViewQuery};
use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use super::ReviewsQuery;
use crate::{
    components::{
        AuthorInput, Card, HiddenFields, Notice, SelectField, TextArea, TextField, WithError, field_state, field_values,
    },
    context::PageContext,
    downloads::Downloads,
    environment::viewer_may,
    islands::DraftForm,
    pages::{PageBody, PageData},
    prerender::Prerender,
};

struct ReviewForm {
    review: NewReview,
    /// Each is an id and a name.
    runs: Vec<(String, String)>,
    views: Vec<(String, String)>,
    action: String,
    fields: Params,
    cancel_url: String,
    help_url: String,
}

pub fn for_new(cx: &PageContext, query: &ReviewsQuery) -> Result<PageData> {
    let id = |key: &Option<String>| cx.benchmark.find_run(key.as_ref()?).map(|run| run.id.to_string());
    let runs = cx.board.chosen_runs(&cx.benchmark, &cx.view)?;
    let candidate = id(&query.candidate).or(runs.last().map(|run| run.id.to_string())).unwrap_or_default();
    let earlier = runs.iter().rev().map(|run| run.id.to_string()).find(|run| *run != candidate);
    let has_lookup = cx.benchmark.can_name(&Baseline::Lookup.into()) && !cx.metric().is_custom();
    let splits = if cx.benchmark.contents()?.has_splits { " on any split" } else { "" };
    let criteria =
        [format!("not worse than the base{splits}")].into_iter().chain(has_lookup.then(|| "beats lookup".into()));
    // Criteria refuse the settings that would hide missing answers.
    let failed = if cx.view.failed == OnFailure::Skip { OnFailure::default() } else { cx.view.failed };
    let view =
        ViewQuery { runs: Vec::new(), pin: None, run_filters: Vec::new(), failed, common: false, ..cx.view.clone() };
    let review = NewReview {
        base: id(&query.base).or(earlier).unwrap_or(Baseline::Lookup.key().into()),
        candidate,
        query: Urls::query_of(&view.params()),
        criteria: criteria.collect(),
        ..NewReview::default()
    };
    page(cx, "Write a review", review, Vec::new(), None, cx.page_url(Page::Reviews, &cx.view))
}

pub fn for_stored(cx: &PageContext, review: Review) -> Result<PageData> {
    let pinned = review.content.views.iter().cloned().zip(review.view_names).collect();
    page(cx, "Edit the review", review.content, pinned, Some(review.id), cx.here_without(&["edit"]))
}

fn page(
    cx: &PageContext,
    title: &str,
    review: NewReview,
    mut views: Vec<(String, String)>,
    id: Option<String>,
    cancel_url: String,
) -> Result<PageData> {
    for saved in cx.board.saved_views(&cx.benchmark) {
        views
            .extend(views.iter().all(|(link, _)| saved.link != link.as_str()).then(|| (saved.link.into(), saved.name)));
    }
    let runs = cx.benchmark.runs.iter().map(RunRef::from).chain(cx.benchmark.reference_lines());
    let in_view = PageContext::new(
        cx.board,
        cx.benchmark.clone(),
        &cx.below,
        Urls::parse_query(review.query.as_bytes()),
        cx.medium,
    )?;
    let fields =
        [("query", review.query.clone()), ("back", cx.own_url()), ("revision", cx.board.revision().to_string())];
    let form = ReviewForm {
        runs: runs.map(|run| (run.id.to_string(), run.label())).collect(),
        views,
        action: cx.at("save-review", &Params::default()),
        fields: Params::from_iter(fields).with_all("id", id),
        cancel_url,
        help_url: cx.board.urls.path("/manual/deciding#criteria"),
        review,
    };
    let finding = format!("The criteria are checked whenever the review is opened. {}", in_view.view_in_words());
    Ok(PageData::new(title, finding, Vec::new(), form))
}

impl PageBody for ReviewForm {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default()
    }

    fn render(self: Box<Self>) -> AnyView {
        if !viewer_may(Clearance::Write) {
            return view! { <Notice>"Writing a review needs a token with the write role."</Notice> }.prerender();
        }
        view! { <ReviewFormCard form=*self /> }.prerender()
    }
}

#[component]
fn ReviewFormCard(form: ReviewForm) -> impl IntoView {
    let ReviewForm { review, runs, views, action, fields, cancel_url, help_url } = form;
    let verdicts = Decision::ALL.iter().map(|verdict| (verdict.key().into(), verdict.key().into())).collect();
    let (author, is_invalid) = field_state("author", review.author);
    let subject = format!("{action} {}", fields.get("id").or(fields.get("back")).unwrap_or_default());
    let inputs = view! {
        <HiddenFields params=fields />
        <TextField label="Title" name="title" value=review.title required=true />
        <div class="field-row">
            <SelectField label="Candidate" name="candidate" value=review.candidate options=runs.clone() />
            <SelectField label="Base" name="base" value=review.base options=runs />
            <SelectField label="Verdict" name="verdict" value=review.verdict.key().into() options=verdicts />
        </div>
        <TextArea label="Summary, in Markdown" name="summary" value=review.summary rows=6 />
        <TextArea label="Criteria, one a line" name="criteria" value=review.criteria.join("\n") rows=4 />
        <p class="-mt-2 text-muted">
            "Such as " <code>"beats the base by 0.01 in strict"</code> ", " <code>"at least 0.8 on split NAME"</code>
            " or " <code>"fails on at most 1%"</code> ". " <a href=help_url>"All forms"</a>
        </p>
        <PinnedViews views pinned=review.views />
        <div class="field-row">
            <WithError name="author">
                <AuthorInput value=author is_invalid />
            </WithError>
            <button class="button primary">"Save the review"</button>
            <a class="button" href=cancel_url>
                "Cancel"
            </a>
        </div>
    }
    .prerender();
    view! {
        <div class="max-w-3xl">
            <Card id="review" title="Review">
                <DraftForm id="review-form" subject label="Review" method="post" action>
                    {inputs}
                </DraftForm>
            </Card>
        </div>
    }
    .prerender()
}

#[component]
fn PinnedViews(views: Vec<(String, String)>, pinned: Vec<String>) -> impl IntoView {
    let (pinned, is_empty) = (field_values("view", pinned), views.is_empty());
    let choice = |(link, name): (String, String)| {
        let (checked, name) =
            (pinned.contains(&link), if name.is_empty() { format!("The link {link}") } else { sanitize(&name) });
        view! {
            <label class="choice">
                <input r#type="checkbox" name="view" value=link checked=checked />
                {name}
            </label>
        }
    };
    view! {
        <fieldset class="grid max-h-64 gap-1 overflow-y-auto">
            <legend class="text-xs font-medium text-muted">"Views to pin"</legend>
            {views.into_iter().map(choice).collect_view()}
            {is_empty.then(|| view! { <p class="text-muted">"\"Save\" on any page adds a view to this list."</p> })}
        </fieldset>
    }
    .prerender()
}
