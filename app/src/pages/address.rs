//! What a page makes of its address, before it loads anything.

use cascadeboard_board::{Result, questions::SampleListQuery};
use cascadeboard_model::{Page, Query, ViewQuery};

use super::diff_query::DiffQuery;
use crate::{
    context::PageContext,
    environment::{ALL_KEY, ORDER_KEY},
};

/// `keys` are those that the page reads, besides the view's.
pub fn read<'a>(mut cx: PageContext<'a>, page: Page, keys: &[&str]) -> Result<PageContext<'a>> {
    let known = [keys, &ViewQuery::keys(), &[ORDER_KEY, ALL_KEY]].concat();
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
