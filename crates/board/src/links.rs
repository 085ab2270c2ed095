//! Short links, which pin the runs and settings of a view.

use std::sync::Arc;

use cascadeboard_model::{Keyword, LinkId, Params, Query, RunFilter, RunId, ViewQuery, quoted};
use cascadeboard_store::{LinkRow, LinkTarget};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Benchmark, Board, Error, Page, REVIEW_PREFIX, Result, Urls, ids};

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewLink {
    /// The path below the benchmark's, such as `tiers` or `runs/ID`. Empty for the leaderboard.
    pub page: String,
    /// The page's query, without the `?`.
    pub query: String,
    /// The part of the page to scroll to, without the `#`.
    pub anchor: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ShortLink {
    #[schema(value_type = String)]
    pub id: LinkId,
    pub url: String,
    /// The ids of the runs that it pins.
    #[schema(value_type = Vec<String>)]
    pub runs: Vec<RunId>,
}

/// Which runs a link pins.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pinning {
    /// All of the view's, so that the other tabs show them too.
    View,
    /// Only those that the page's figures rest on.
    Page,
}

/// Whether the page's address names all the runs that it shows.
fn names_its_runs(page: &str, params: &Params, view: &ViewQuery) -> bool {
    let has = |key| params.get(key).is_some();
    match Page::parse("page", page) {
        Ok(Page::Health | Page::Reviews) => true,
        Ok(Page::Diff) => has("run"),
        // Every run of the view decides which samples are common.
        _ if view.common => false,
        Ok(
            Page::Leaderboard
            | Page::Profile
            | Page::Runs
            | Page::CompareGroups
            | Page::Curves
            | Page::Table
            | Page::Labels,
        ) => false,
        Ok(_) => has("focus") || (has("base") && has("candidate")),
        Err(_) => page.starts_with("runs/"),
    }
}

fn link_to(benchmark: &Benchmark, target: LinkTarget) -> Result<LinkRow> {
    let id = ids::link_id(&serde_json::to_string(&(&benchmark.row.id, &target)).map_err(Error::internal)?);
    Ok(LinkRow { id, benchmark: benchmark.row.id.clone(), target, created: ids::now() })
}

impl Board {
    pub fn create_link(&self, benchmark: &Benchmark, link: &NewLink) -> Result<ShortLink> {
        let row = self.draft_link(benchmark, link, Pinning::View)?;
        self.database.wait(self.store().add_link(&row))?;
        Ok(ShortLink { url: self.urls.public(&self.urls.short_link(&row.id)), id: row.id, runs: row.target.runs })
    }

    /// The link as it would be stored.
    pub(crate) fn draft_link(&self, benchmark: &Benchmark, link: &NewLink, pinning: Pinning) -> Result<LinkRow> {
        let mut params = Urls::parse_query(link.query.trim_start_matches('?').as_bytes());
        let view = ViewQuery::parse(&params)?;
        self.profile(view.profile_name())?;
        let id_of = |key: &str| self.run(benchmark, key).map(|run| run.id);
        if let Some(review) = link.page.strip_prefix(REVIEW_PREFIX) {
            // A review holds its own runs and settings.
            let page = format!("{REVIEW_PREFIX}{}", benchmark.stored_review(review)?.id);
            return link_to(
                benchmark,
                LinkTarget { page, params: Vec::new(), anchor: String::new(), runs: Vec::new() },
            );
        }
        let (page, mut subjects) = match link.page.strip_prefix("runs/") {
            Some(run) => (format!("runs/{}", id_of(run)?), vec![id_of(run)?]),
            None => (Page::parse("page", &link.page)?.key().into(), Vec::new()),
        };
        // On the diff page `run` picks what is shown, and the list behind it may span more.
        let shown_only = page == Page::Diff.key();
        let subjects_only = pinning == Pinning::Page && names_its_runs(&page, &params, &view);
        if subjects_only {
            params = params.without("among");
            // A run's page sets it beside another, which is not what it is about.
            if page.starts_with("runs/") {
                params = params.without("base");
            }
        }
        // Names can be edited, so a link holds ids.
        let has_other_base = [Page::Profile, Page::CompareGroups].iter().any(|own| own.key() == page);
        let run_keys = if has_other_base { &["run"][..] } else { &["run", "focus", "base", "candidate"] };
        for key in run_keys {
            let ids = params.all(key).map(id_of).collect::<Result<Vec<_>>>()?;
            let is_of_the_view = *key == "run" && !shown_only;
            if !(subjects_only && is_of_the_view) {
                subjects.extend(ids.clone());
            }
            params = params.with_all(key, ids);
        }
        if shown_only && params.get("among") != Some("all") {
            let ids = params.all("among").filter(|run| *run != "all").map(id_of).collect::<Result<Vec<_>>>()?;
            params = params.with_all("among", ids);
        }
        let pool = match params.all("among").map(String::from).collect::<Vec<_>>() {
            among if !shown_only || among.is_empty() => view,
            among => ViewQuery { runs: among.into_iter().filter(|run| run != "all").collect(), ..view },
        };
        let pool = if subjects_only { Vec::new() } else { self.chosen_runs(benchmark, &pool)? };
        let mut runs: Vec<RunId> = pool.into_iter().map(|run| run.id.clone()).collect();
        for subject in subjects {
            if !runs.contains(&subject) {
                runs.push(subject);
            }
        }
        let replaced =
            RunFilter::ALL.iter().map(|filter| filter.key()).chain(["pin"]).chain((!shown_only).then_some("run"));
        let params =
            replaced.fold(params, Params::without).iter().map(|(key, value)| (key.into(), value.into())).collect();
        let anchor = link.anchor.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(64).collect();

        link_to(benchmark, LinkTarget { page, params, anchor, runs })
    }

    /// The link, and the benchmark that it leads into.
    pub fn link(&self, id: &str) -> Result<(LinkRow, Arc<Benchmark>)> {
        let missing =
            || Error::not_found(format!("there is no link {}", quoted(id)), "check that all of it was copied");
        let link = match &self.only_links {
            Some(links) => links.iter().map(|grant| &grant.link).find(|link| link.id == id).cloned(),
            None => self.database.wait(self.store().link(id))?,
        };
        let link = link.ok_or_else(missing)?;
        let find = || self.benchmarks().into_iter().find(|benchmark| benchmark.row.id == link.benchmark);
        let is_current =
            |benchmark: &Arc<Benchmark>| link.target.runs.iter().all(|run| benchmark.find_run(run).is_some());
        if !find().is_some_and(|benchmark| is_current(&benchmark)) {
            self.refresh()?;
        }
        let benchmark = find().ok_or_else(|| self.deletion(&link.benchmark).unwrap_or_else(missing))?;
        Ok((link, benchmark))
    }

    /// The address of the page that a short link leads to.
    pub fn follow_link(&self, id: &str) -> Result<String> {
        let (LinkRow { target, .. }, benchmark) = self.link(id)?;
        let pin = (!target.page.starts_with(REVIEW_PREFIX)).then_some(id);
        let params = target.params.into_iter().collect::<Params>().with_all("pin", pin);
        let anchor = if target.anchor.is_empty() { String::new() } else { format!("#{}", target.anchor) };
        Ok(self.urls.below(&benchmark.row.slug, &target.page, &params) + &anchor)
    }
}
