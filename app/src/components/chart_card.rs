//! A chart on a page, with its download.

use cascadeboard_board::Urls;
use cascadeboard_present::chart::{Chart, Size, SvgOptions};
use leptos::prelude::*;

use super::Card;
use crate::{
    downloads::FileFormat,
    environment::{CurrentPage, is_site},
    prerender::Prerender,
};

/// The page must list `chart` among its downloads.
#[component]
pub fn ChartCard(chart: Chart) -> impl IntoView {
    let page = expect_context::<CurrentPage>();
    let svg = chart.to_svg(SvgOptions { links: is_site(), heading: None, footer: &[], simulated: page.is_simulated });
    let class = match chart.size() {
        Size::Small => "chart",
        Size::Full => "chart wide",
    };
    let Chart { name, title, caption, href, .. } = chart;
    let actions = is_site().then(|| {
        let file = page.download_url(&expect_context::<Urls>(), &FileFormat::Svg.file_name(name));
        view! {
            {href.map(|href| view! { <a href=href>"Open"</a> })}
            <a href=file title="This chart as an SVG file">
                "SVG"
            </a>
        }
        .prerender()
    });
    view! {
        <Card id=format!("{name}-chart") title=title.clone() caption actions>
            <div class=class tabindex="0" role="group" aria-label=title inner_html=svg></div>
        </Card>
    }
}
