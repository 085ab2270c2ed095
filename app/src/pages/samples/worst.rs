//! The start of one run's list of samples, for other pages to show.

use cascadeboard_board::{Result, questions::SampleSet};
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
    list_url: Option<String>,
}

impl WorstSamples {
    pub fn load(cx: &PageContext, title: &'static str, samples: &SampleSet) -> Result<Self> {
        let query = samples.within(&cx.view);
        let scope = cx.board.scope_of_list(&cx.benchmark, &query)?;
        let list = scope.samples(&query.samples, None, SHOWN, 1)?;
        let mut table = SampleTable::new(title, scope, query).page(cx, &list);
        if list.total > SHOWN {
            table.caption = format!("{SHOWN} of {}.", count(list.total, "sample"));
        }
        Ok(Self { table, total: list.total, list_url: cx.samples_url(samples) })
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
