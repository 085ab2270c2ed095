//! What a page makes of its address, before it loads anything.

use cascadeboard_board::{Error, Result, Urls, questions::SampleListQuery};
use cascadeboard_model::{Page, Query, ViewQuery, with_commas};

use super::diff_query::DiffQuery;
use crate::{
    chart_choice::ChartChoice,
    context::PageContext,
    environment::{ALL_KEY, ORDER_KEY},
};

/// A page repeats its query in most of its links. This has room for 500 runs, and is what proxies commonly allow.
const LONGEST_QUERY: usize = 8000;

/// `keys` are those that the page reads, besides the view's.
pub fn read<'a>(mut cx: PageContext<'a>, page: Page, keys: &[&str]) -> Result<PageContext<'a>> {
    // A profile's patterns have a limit of their own, and a sample's id may be of any length.
    let repeated = cx.params.clone().without("ignore").without("sample");
    if Urls::default().at("", &repeated).len() > LONGEST_QUERY {
        let message = format!("the address is past the limit of {} characters of filters", with_commas(LONGEST_QUERY));
        return Err(Error::invalid(message, "give the samples or the runs a tag or a label, and filter by that"));
    }
    cx.query::<ChartChoice>()?;
    let known = [keys, &ViewQuery::keys(), &ChartChoice::keys(), &[ORDER_KEY, ALL_KEY]].concat();
    cx.ignored = cx.params.keys_besides(&known).into_iter().map(Into::into).collect();
    if page == Page::Samples {
        let list = cx.board.with_named_pair(&cx.benchmark, cx.query::<SampleListQuery>()?)?;
        rewrite(&mut cx, &list)?;
    } else if page == Page::Diff {
        let mut query = cx.query::<DiffQuery>()?.without_missing_runs(&cx.benchmark);
        query.list.samples = cx.board.with_named_pair(&cx.benchmark, query.listed())?.samples;
        rewrite(&mut cx, &query)?;
        cx.view = query.readers_view();
    }
    Ok(cx)
}

/// The page's forms, links and downloads then all start from `query`.
fn rewrite<Q: Query + PartialEq>(cx: &mut PageContext, query: &Q) -> Result<()> {
    if cx.query::<Q>()? != *query {
        let keys = Q::keys();
        cx.params = query.params().iter().chain(cx.params.iter().filter(|(key, _)| !keys.contains(key))).collect();
    }
    Ok(())
}
