//! What a path below a benchmark's stands for.

use std::sync::Arc;

use cascadeboard_board::{Benchmark, Board, Error, REVIEW_PREFIX, Result, RunRow};
use cascadeboard_model::{Keyword, Page, Params, Query, quoted};

use super::{PageData, address, list, reviews, run, section::Section};
use crate::{context::PageContext, environment::Medium};

pub enum Subject {
    Page(Page),
    Run(Box<RunRow>),
    Review(String),
}

impl Subject {
    pub fn open<'a>(
        board: &'a Board,
        benchmark: Arc<Benchmark>,
        below: &str,
        params: Params,
        medium: Medium,
    ) -> Result<(PageContext<'a>, Self)> {
        let (subject, below, keys) = if let Some(key) = below.strip_prefix("runs/") {
            let run = board.run(&benchmark, key)?;
            let below = format!("runs/{}", run.id);
            (Self::Run(Box::new(run)), below, run::RunQuery::keys())
        } else if let Some(id) = below.strip_prefix(REVIEW_PREFIX) {
            benchmark.require(Page::Reviews)?;
            (Self::Review(id.into()), below.into(), reviews::one::ReviewQuery::keys())
        } else {
            let page = Page::parse("page", below).ok().filter(|page| benchmark.row.task.has_page(*page));
            let page = page.ok_or_else(|| no_page(&benchmark, below))?;
            benchmark.require(page)?;
            (Self::Page(page), below.into(), (list::entry(page).keys)())
        };
        let cx = address::read(PageContext::new(board, benchmark, &below, params, medium)?, subject.page(), &keys)?;
        Ok((cx, subject))
    }

    /// The page whose tab and help it has.
    pub fn page(&self) -> Page {
        match self {
            Self::Page(page) => *page,
            Self::Run(_) => Page::Runs,
            Self::Review(_) => Page::Reviews,
        }
    }

    pub fn load(&self, cx: &PageContext) -> Result<PageData> {
        match self {
            Self::Page(page) => list::load(cx, *page),
            Self::Run(run) => run::load(cx, run),
            Self::Review(id) => reviews::one::load(cx, id, load_section),
        }
    }
}

/// `outer` is the context of what it is a part of.
pub fn load_section(outer: &PageContext, below: &str, params: Params) -> Result<Section> {
    let (mut cx, subject) = Subject::open(outer.board, outer.benchmark.clone(), below, params, Medium::Report)?;
    cx.with_notes = outer.with_notes;
    Ok(Section::new(&cx, subject.load(&cx)?))
}

fn no_page(benchmark: &Benchmark, below: &str) -> Error {
    let offered = Page::ALL.iter().filter(|page| benchmark.offers(**page) && **page != Page::Leaderboard);
    let help = format!("its pages are {}", offered.map(|page| page.key()).collect::<Vec<_>>().join(", "));
    Error::not_found(format!("benchmark {} has no page {}", quoted(&benchmark.row.name), quoted(below)), help)
}
