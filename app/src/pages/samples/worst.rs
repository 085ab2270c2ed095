//! The start of one run's list of samples, for other pages to show.

use cascadeboard_board::{
    Result, Scope,
    questions::{SampleListQuery, SampleSet},
};
use cascadeboard_model::count;
use cascadeboard_present::table::Table;
use leptos::prelude::*;

use super::table::SampleTable;
use crate::{
    components::{DataTable, Link},
    context::PageContext,
};

const SHOWN: usize = 10;

pub struct WorstSamples {
    pub table: Table,
    total: usize,
    list_url: String,
}

impl WorstSamples {
    /// `scope` holds the one run. The rows come from `query`, and the link below them opens `all`.
    pub fn load(
        cx: &PageContext,
        title: &'static str,
        scope: Scope,
        query: SampleListQuery,
        all: &SampleSet,
    ) -> Result<Self> {
        let list = scope.samples(&query.samples, None, SHOWN, 1)?;
        let table = SampleTable::new(title, scope, query).page(cx, &list);
        Ok(Self { table, total: list.total, list_url: cx.samples_url(all) })
    }
}

#[component]
pub fn WorstSamplesCard(samples: WorstSamples) -> impl IntoView {
    let WorstSamples { table, total, list_url } = samples;
    view! {
        <DataTable table>
            <footer>
                <Link href=list_url>{format!("All {}", count(total, "sample"))}</Link>
            </footer>
        </DataTable>
    }
}
