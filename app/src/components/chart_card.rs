//! A chart on a page, with its legend and its downloads.

use cascadeboard_board::Urls;
use cascadeboard_model::RunRef;
use cascadeboard_present::{
    chart::{Chart, Size, SvgOptions, marker_class},
    words::{run_labels, sanitize},
};
use leptos::prelude::*;

use super::Card;
use crate::{
    chart_choice::ChartChoice,
    downloads::FileFormat,
    environment::{CurrentPage, is_site},
    islands::DownloadPng,
    prerender::Prerender,
};

const LONGEST_LABEL: usize = 36;

/// The page must list `chart` among its downloads. A full chart is drawn twice, and the stylesheet shows the one that fits.
#[component]
pub fn ChartCard(chart: Chart) -> impl IntoView {
    let (mut chart, page) = (chart, expect_context::<CurrentPage>());
    let choice = ChartChoice::of(&page);
    let legend = is_site().then(|| legend(&chart, &choice, &page));
    let had_runs = !chart.runs().is_empty();
    choice.apply(&mut chart);
    let is_all_hidden = had_runs && chart.runs().is_empty();
    let actions = (is_site() && !is_all_hidden).then(|| actions(&mut chart, &choice, &page));
    let drawing = |class: &'static str, narrow| {
        let svg = chart.to_svg(SvgOptions {
            links: is_site(),
            narrow,
            simulated: page.is_simulated,
            ..SvgOptions::default()
        });
        view! { <div class=class inner_html=svg></div> }
    };
    let drawings = match chart.size() {
        _ if is_all_hidden => Vec::new(),
        Size::Small => vec![drawing("small", false)],
        Size::Full => vec![drawing("wide", false), drawing("narrow", true)],
    };
    let Chart { name, title, caption, .. } = chart;
    view! {
        <Card id=format!("{name}-chart") title=title.clone() caption actions>
            {legend}
            <div class="chart" role="group" aria-label=title>
                {drawings}
            </div>
        </Card>
    }
}

fn actions(chart: &mut Chart, choice: &ChartChoice, page: &CurrentPage) -> AnyView {
    let (urls, name) = (expect_context::<Urls>(), chart.name);
    let axis = chart.zero_switch().map(|from_zero| {
        let href = ChartChoice { zero: !*from_zero, ..choice.clone() }.url(page, &urls);
        view! {
            <a id=format!("{name}-axis") href=href data-swap="">
                {if *from_zero { "Fit the axis" } else { "Start at 0" }}
            </a>
        }
    });
    let svg_url = page.download_url(&urls, &FileFormat::Svg.file_name(name));
    view! {
        {chart.href.clone().map(|href| view! { <a href=href>"Open"</a> })}
        {axis}
        <a href=svg_url.clone() title="This chart as an SVG file">
            "SVG"
        </a>
        <DownloadPng svg_url file_name=format!("{}-{name}.png", page.slug) />
    }
    .prerender()
}

/// A name hides or shows its run, and "only" hides the others.
fn legend(chart: &Chart, choice: &ChartChoice, page: &CurrentPage) -> Option<AnyView> {
    let (urls, runs) = (expect_context::<Urls>(), chart.legend());
    let hiding = |is_hidden: &dyn Fn(&RunRef) -> bool| {
        let hide = runs.iter().filter(|(run, _)| is_hidden(run)).map(|(run, _)| run.id.to_string()).collect();
        ChartChoice { hide, ..choice.clone() }.url(page, &urls)
    };
    let entry = |(&(run, is_hollow), label): (&(&RunRef, bool), String)| {
        let (is_hidden, name, id) = (choice.hides(run), sanitize(&run.label()), format!("{}-{}", chart.name, run.id));
        let whole = (label != name).then(|| name.clone());
        let label = view! {
            <span class=marker_class(run) title=whole>
                {label}
            </span>
        };
        if runs.len() == 1 && !is_hidden {
            return view! { <li>{label}</li> }.prerender();
        }
        let class = if is_hidden { Some("is-hidden") } else { is_hollow.then_some("is-hollow") };
        view! {
            <li class=class data-run=(!is_hidden).then(|| run.id.to_string())>
                <a
                    id=format!("{id}-toggle")
                    href=hiding(&|other| choice.hides(other) != (other == run))
                    aria-label=format!("{} {name}", if is_hidden { "Show" } else { "Hide" })
                    data-swap=""
                >
                    {label}
                </a>
                <a
                    id=format!("{id}-only")
                    class="only"
                    href=hiding(&|other| other != run)
                    aria-label=format!("Show only {name}")
                    data-swap=""
                >
                    "only"
                </a>
            </li>
        }
        .prerender()
    };
    let labels = run_labels(runs.iter().map(|(run, _)| *run), LONGEST_LABEL);
    let all = runs.iter().any(|(run, _)| choice.hides(run)).then(|| {
        view! {
            <li>
                <a href=hiding(&|_| false) data-swap="">
                    "Show all"
                </a>
            </li>
        }
    });
    (!runs.is_empty())
        .then(|| view! { <ul class="legend">{runs.iter().zip(labels).map(entry).collect_view()}{all}</ul> }.prerender())
}
