//! What has been decided, and which views are worth coming back to?

mod form;
pub mod one;

use cascadeboard_board::{REVIEW_PREFIX, Result, Review, SavedView, access::Clearance};
use cascadeboard_model::{Decision, Keyword, Page, Params, RunRef, ViewQuery, count, query, quoted};
use cascadeboard_present::{
    table::{Cell, Look, Table},
    words::{moment, sanitize},
};
use leptos::prelude::*;

use super::{PageBody, PageData};
use crate::{
    components::{Card, HiddenFields, TableGrid},
    context::PageContext,
    downloads::Downloads,
    environment::viewer_may,
    islands::ConfirmButton,
    prerender::Prerender,
};

query! {
    pub struct ReviewsQuery {
        view: ViewQuery,
        /// Show the form for a new review, which is checked in `view`.
        new: bool,
        base: Option<String>,
        candidate: Option<String>,
    }
}

impl ReviewsQuery {
    pub fn starting(view: &ViewQuery, pair: [&str; 2]) -> Self {
        let [base, candidate] = pair.map(|run| Some(run.into()));
        Self { view: view.clone(), new: true, base, candidate }
    }
}

struct ReviewsData {
    reviews: Table,
    new_url: Option<String>,
    /// Each with its address, and where its deletion is posted to.
    views: Vec<(SavedView, String, String)>,
    back: String,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let query = cx.query::<ReviewsQuery>()?;
    if query.new && !cx.benchmark.runs.is_empty() {
        return form::for_new(cx, &query);
    }
    let (reviews, views) = (cx.board.reviews(&cx.benchmark), cx.board.saved_views(&cx.benchmark));
    let latest = reviews.first().map(|review| {
        format!(" The latest review is {}: {}.", quoted(&review.content.title), review.content.verdict.key())
    });
    let finding = format!(
        "{} and {}.{}",
        count(reviews.len(), "review"),
        count(views.len(), "saved view"),
        latest.unwrap_or_default()
    );
    let with_urls = |view: SavedView| {
        let urls =
            (cx.board.urls.short_link(&view.link), cx.at(&format!("views/{}/delete", view.id), &Params::default()));
        (view, urls.0, urls.1)
    };
    let data = ReviewsData {
        reviews: table(cx, &reviews),
        new_url: (!cx.benchmark.runs.is_empty())
            .then(|| cx.page_url(Page::Reviews, &ReviewsQuery { new: true, ..query })),
        views: views.into_iter().map(with_urls).collect(),
        back: cx.own_url(),
    };
    Ok(PageData::new("Reviews", finding, Vec::new(), data))
}

impl PageBody for ReviewsData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default()
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <ReviewsPage data=*self /> }.prerender()
    }
}

#[component]
fn ReviewsPage(data: ReviewsData) -> impl IntoView {
    let ReviewsData { reviews, new_url, views, back } = data;
    let may_write = viewer_may(Clearance::Write);
    let new = new_url.filter(|_| may_write).map(|href| view! { <a href=href>"Write a review"</a> }.prerender());
    let is_empty = views.is_empty();
    let views = views.into_iter().map(|(saved, href, action)| {
        let delete = may_write.then(|| {
            view! {
                <form class="ml-auto" method="post" action=action>
                    <HiddenFields params=Params::default().with("back", &back) />
                    <ConfirmButton label="Delete" question="Take this view off the list? Its link keeps working." />
                </form>
            }
        });
        view! {
            <article class="note">
                <header>
                    <a href=href>{sanitize(&saved.name)}</a>
                    <span class="text-muted">{moment(&saved.created)}</span>
                    {delete}
                </header>
            </article>
        }
    });
    view! {
        <Card
            id="reviews"
            title="Reviews"
            caption="A review is a verdict on one run, with the criteria and the views that it rests on."
            actions=new
        >
            <TableGrid table=reviews />
        </Card>
        <Card
            id="views"
            title="Saved views"
            caption="\"Save\" on any page adds one. It keeps that day's runs and settings."
        >
            {views.collect_view()}
            {is_empty.then(|| view! { <p class="px-4 py-3 text-muted">"None."</p> })}
        </Card>
    }
}

fn look_of(verdict: Decision) -> Look {
    match verdict {
        Decision::Ship => Look::Good,
        Decision::Reject => Look::Bad,
        Decision::Hold => Look::Warning,
        Decision::Undecided => Look::Faint,
    }
}

fn table(cx: &PageContext, reviews: &[Review]) -> Table {
    let run = |id: &str| {
        Cell::text(cx.benchmark.find_run(id).map_or("a deleted run".into(), |run| RunRef::from(run).label()))
    };
    let row = |Review { id, content, created, .. }: &Review| {
        [
            Cell::text(&content.title).link(cx.at(&format!("{REVIEW_PREFIX}{id}"), &Params::default())),
            Cell::text(content.verdict.key()).look(look_of(content.verdict)),
            run(&content.candidate),
            run(&content.base),
            Cell::text(&content.author),
            Cell::text(moment(created)),
        ]
    };
    Table::new("reviews", "Reviews")
        .columns(["Title", "Verdict", "Candidate", "Base", "Author", "Written"])
        .rows(reviews.iter().map(row))
}
