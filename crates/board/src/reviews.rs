//! Reviews: a decision about a candidate, with the criteria and the views that it rests on.

use std::sync::Arc;

use cascadeboard_model::{Decision, LinkId, Params, Query, RunId, TokenId, ViewQuery, quoted};
use cascadeboard_store::{Entry, PinnedView, ReviewContent};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Benchmark, Board, Error, ErrorKind, Result, Urls,
    access::Viewer,
    criteria::{CriterionOutcome, CriterionResult, parse_criteria},
    ids,
    notes::{LONGEST_AUTHOR, LONGEST_TEXT},
};

/// What the path of a review's page starts with, below the benchmark's.
pub const REVIEW_PREFIX: &str = "reviews/";

const LONGEST_TITLE: usize = 200;
const MOST_VIEWS: usize = 12;

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewReview {
    pub title: String,
    /// Markdown.
    pub summary: String,
    pub verdict: Decision,
    /// The default is the name of the caller's token.
    pub author: String,
    /// A run's id or name, or a reference line. A stored review has the id.
    pub base: String,
    /// As `base`.
    pub candidate: String,
    /// The view that the criteria are checked in, without the `?`.
    pub query: String,
    /// Such as `beats lookup`, or `not worse than the base on any split`.
    pub criteria: Vec<String>,
    /// The ids of the short links to pin, such as a saved view's `link`.
    pub views: Vec<String>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Review {
    pub id: String,
    pub url: String,
    #[serde(flatten)]
    pub content: NewReview,
    pub created: String,
    /// When it was last edited.
    pub edited: Option<String>,
    /// The name of the token that wrote it.
    pub token: Option<String>,
    #[serde(skip)]
    pub token_id: Option<TokenId>,
    /// One for each of `views`. It is empty where the link was not a saved view.
    #[serde(skip)]
    pub view_names: Vec<String>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct CheckedReview {
    #[serde(flatten)]
    pub review: Review,
    /// Whether every criterion is met. `null` if there is none.
    pub passed: Option<bool>,
    /// Checked now, and not when the review was written.
    pub results: Vec<CriterionResult>,
}

/// The field of a review that is at fault, and why.
pub type ReviewFault = (&'static str, Error);

impl Benchmark {
    pub(crate) fn stored_review(&self, id: &str) -> Result<&Entry<ReviewContent>> {
        let found = self.entries.reviews.iter().find(|entry| entry.id == id).map(|entry| &**entry);
        found.ok_or_else(|| Error::not_found(format!("there is no review {}", quoted(id)), "it may have been deleted"))
    }
}

impl Review {
    pub fn view(&self) -> Result<ViewQuery> {
        Ok(ViewQuery::parse(&Urls::parse_query(self.content.query.as_bytes()))?)
    }
}

impl Board {
    /// The newest first.
    pub fn reviews(&self, benchmark: &Benchmark) -> Vec<Review> {
        benchmark.entries.reviews.iter().rev().map(|entry| self.describe_review(benchmark, entry)).collect()
    }

    fn describe_review(&self, benchmark: &Benchmark, entry: &Entry<ReviewContent>) -> Review {
        let ReviewContent {
            title,
            summary,
            verdict,
            author,
            token,
            base,
            candidate,
            params,
            criteria,
            views,
            edited,
            ..
        } = entry.content.clone();
        let query = Urls::query_of(&params.into_iter().collect());
        let (token_id, token) = token.map(|token| (token.id, token.name)).unzip();
        let (views, view_names) = views.into_iter().map(|view| (view.link.into(), view.name)).unzip();
        let (base, candidate) = (base.into(), candidate.into());
        let path = self.urls.below(&benchmark.row.slug, &format!("{REVIEW_PREFIX}{}", entry.id), &Params::default());
        Review {
            id: entry.id.clone(),
            url: self.urls.public(&path),
            content: NewReview { title, summary, verdict, author, base, candidate, query, criteria, views },
            created: entry.created.clone(),
            edited,
            token,
            token_id,
            view_names,
        }
    }

    /// A criterion that can no longer be checked, as after a deletion, is undecided and says why.
    pub fn review(&self, benchmark: &Arc<Benchmark>, id: &str) -> Result<CheckedReview> {
        let entry = benchmark.stored_review(id)?;
        let (review, content) = (self.describe_review(benchmark, entry), &entry.content);
        let criteria = parse_criteria(&content.criteria.join("\n"))?;
        let undecided = |text: &str, error: &Error| {
            CriterionResult::new(text, CriterionOutcome::Undecided, format!("It cannot be checked: {error}."))
        };
        let is_lasting =
            |error: &Error| matches!(error.kind(), ErrorKind::Invalid | ErrorKind::NotFound | ErrorKind::Deleted);
        let pair = [&*content.base, &*content.candidate];
        let results: Vec<_> = match self.try_criteria(benchmark, &review.view()?, pair, &criteria, &content.named_runs)
        {
            Err(error) if is_lasting(&error) => criteria.iter().map(|one| undecided(&one.text, &error)).collect(),
            results => {
                let result = |(place, result): (usize, Result<_>)| match result {
                    Err(error) if is_lasting(&error) => Ok(undecided(&criteria[place].text, &error)),
                    result => result,
                };
                results?.into_iter().enumerate().map(result).try_collect()?
            }
        };
        let passed = (!results.is_empty()).then(|| results.iter().all(CriterionResult::has_passed));
        Ok(CheckedReview { review, passed, results })
    }

    /// Returns its id. With `id` it replaces that review. The same new one with the same `occasion` is stored once.
    pub fn save_review(
        &self,
        benchmark: &Arc<Benchmark>,
        id: Option<&str>,
        review: &NewReview,
        writer: &Viewer,
        occasion: Option<&str>,
    ) -> Result<String, ReviewFault> {
        let earlier = id.map(|id| benchmark.stored_review(id)).transpose().map_err(|error| ("id", error))?;
        let earlier = earlier.map(|entry| &entry.content);
        if earlier.is_some_and(|earlier| !writer.may_edit(earlier.token.as_ref().map(|token| &token.id))) {
            return Err((
                "id",
                Error::forbidden("only the token that wrote a review may edit it", "write one of your own"),
            ));
        }
        let content = self.review_content(benchmark, review, writer, earlier)?;
        let new_id = || {
            occasion.map_or_else(ids::new_id, |occasion| {
                ids::id_of(&format!("{:?}", (&benchmark.row.id, occasion, &content)))
            })
        };
        let id = id.map_or_else(new_id, String::from);
        // An edit must not bring back a review that was deleted meanwhile.
        let edit = |stored: Option<ReviewContent>| (stored.is_some() || earlier.is_none()).then_some(content);
        self.change(self.store().edit_entry(&benchmark.row.id, &id, &ids::now(), edit))
            .map_err(|error| ("id", error))?;
        Ok(id)
    }

    fn review_content(
        &self,
        benchmark: &Arc<Benchmark>,
        review: &NewReview,
        writer: &Viewer,
        earlier: Option<&ReviewContent>,
    ) -> Result<ReviewContent, ReviewFault> {
        let of = |field| move |error| (field, error);
        let author = writer.signature(&review.author);
        let title = bounded("title", &review.title, 1, LONGEST_TITLE)?;
        let (summary, author) =
            (bounded("summary", &review.summary, 0, LONGEST_TEXT)?, bounded("author", &author, 1, LONGEST_AUTHOR)?);
        let run = |field, key: &str| self.run(benchmark, key).map(|run| run.id).map_err(of(field));
        let (base, candidate) = (run("base", &review.base)?, run("candidate", &review.candidate)?);
        if base == candidate {
            return Err(("base", Error::invalid("the base and the candidate are the same run", "choose another base")));
        }
        let view = ViewQuery::parse(&Urls::parse_query(review.query.trim_start_matches('?').as_bytes()));
        let view = ViewQuery {
            runs: Vec::new(),
            pin: None,
            run_filters: Vec::new(),
            ..view.map_err(|error| ("query", error.into()))?
        };

        let criteria = parse_criteria(&review.criteria.join("\n")).map_err(of("criteria"))?;
        let id_of = |name: &str| -> Result<(String, RunId)> {
            let kept = earlier.and_then(|earlier| earlier.named_runs.get(name)).cloned();
            Ok((name.into(), kept.map_or_else(|| self.run(benchmark, name).map(|run| run.id), Ok)?))
        };
        let named_runs =
            criteria.iter().filter_map(|one| one.named_run()).map(id_of).try_collect().map_err(of("criteria"))?;
        let results =
            self.try_criteria(benchmark, &view, [&base, &candidate], &criteria, &named_runs).map_err(of("query"))?;
        results.into_iter().try_for_each(|result| result.map(drop)).map_err(of("criteria"))?;

        Ok(ReviewContent {
            title,
            summary,
            verdict: review.verdict,
            author,
            token: writer.signing_token(),
            base,
            candidate,
            params: view.params().iter().map(|(key, value)| (key.into(), value.into())).collect(),
            criteria: criteria.into_iter().map(|one| one.text).collect(),
            named_runs,
            views: self.pinned_views(benchmark, &review.views, earlier).map_err(of("views"))?,
            edited: earlier.map(|_| ids::now()),
        })
    }

    fn pinned_views(
        &self,
        benchmark: &Benchmark,
        links: &[String],
        earlier: Option<&ReviewContent>,
    ) -> Result<Vec<PinnedView>> {
        if links.len() > MOST_VIEWS {
            return Err(Error::invalid(format!("a review can pin at most {MOST_VIEWS} views"), "leave some out"));
        }
        let saved = benchmark.entries.saved_views.iter().map(|entry| &entry.content);
        let known = earlier.into_iter().flat_map(|earlier| &earlier.views).chain(saved);
        let pinned = |id: &String| {
            if self.link(id)?.1.row.id != benchmark.row.id {
                return Err(Error::invalid(format!("the link {} is to another benchmark", quoted(id)), "leave it out"));
            }
            let name = known.clone().find(|view| view.link == id.as_str()).map(|view| view.name.clone());
            Ok(PinnedView { name: name.unwrap_or_default(), link: LinkId::from(id.as_str()) })
        };
        links.iter().unique().map(pinned).collect()
    }

    pub fn delete_review(&self, benchmark: &Benchmark, id: &str, viewer: &Viewer) -> Result<()> {
        if !viewer.may_delete(benchmark.stored_review(id)?.content.token.as_ref().map(|token| &token.id)) {
            return Err(Error::forbidden(
                "only the token that wrote a review may delete it, or an admin",
                "ask one of them",
            ));
        }
        self.change(self.store().edit_entry::<ReviewContent>(&benchmark.row.id, id, "", |_| None))
    }
}

/// `text`, trimmed, if it has from `least` to `most` characters.
fn bounded(field: &'static str, text: &str, least: usize, most: usize) -> Result<String, ReviewFault> {
    let error = match text.trim().chars().count() {
        length if length < least => Error::invalid(format!("a review needs its {field}"), "fill it in"),
        length if length > most => {
            Error::invalid(format!("the {field} is too long"), format!("keep it to {most} characters"))
        }
        _ => return Ok(text.trim().into()),
    };
    Err((field, error))
}
