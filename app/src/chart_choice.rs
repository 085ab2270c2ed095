//! What a reader has chosen of a page's charts. It changes no figure, and no table.

use cascadeboard_model::{Query, RunRef, query};
use cascadeboard_present::chart::Chart;

use crate::environment::CurrentPage;

query! {
    pub struct ChartChoice {
        /// The id of a run that is not drawn.
        hide: Vec<String>,
        /// Start the y axis at 0.
        zero: bool,
    }
}

impl ChartChoice {
    /// A page with a malformed choice is refused before it gets here.
    pub fn of(page: &CurrentPage) -> Self {
        Self::parse(&page.params).unwrap_or_default()
    }

    pub fn hides(&self, run: &RunRef) -> bool {
        self.hide.iter().any(|id| run.id == id.as_str())
    }

    pub fn apply(&self, chart: &mut Chart) {
        let hidden: Vec<_> = chart.runs().into_iter().filter(|run| self.hides(run)).cloned().collect();
        chart.hide(&hidden);
        chart.zero_switch().into_iter().for_each(|from_zero| *from_zero = self.zero);
    }

    /// The page with this choice.
    pub fn url(&self, page: &CurrentPage, urls: &cascadeboard_board::Urls) -> String {
        let others = page.params.iter().filter(|(key, _)| !Self::keys().contains(key));
        urls.below(&page.slug, &page.below, &others.chain(self.params().iter()).collect())
    }
}
