//! The card that says where a run or a benchmark came from.

use cascadeboard_board::{ConfigurationCounts, RunRow, access::Clearance, without_configuration};
use cascadeboard_model::{Extra, Provenance, RunAbout, Tags, count, with_commas};
use cascadeboard_present::{table::PostAction, words};
use leptos::prelude::*;

use super::{horizon::rollout_name, runs::archive_action};
use crate::{
    components::{Card, Facts, PostButton},
    context::PageContext,
    environment::viewer_may,
    prerender::Prerender,
};

pub struct Origin {
    pairs: Vec<(String, String)>,
    export_url: Option<String>,
    archive: Option<PostAction>,
}

impl Origin {
    pub fn of_benchmark(cx: &PageContext) -> Self {
        let row = &cx.benchmark.row;
        let about = without_configuration(row.about.clone());
        let own = vec![
            ("Description", about.description),
            ("Task", row.task.label().into()),
            ("Saved configuration", cx.benchmark.configuration_counts().map(in_words).unwrap_or_default()),
        ];
        Self {
            pairs: pairs(own, &about.tags, &about.extra, &row.provenance, &row.created),
            export_url: export_url(cx, ""),
            archive: None,
        }
    }

    pub fn of_run(cx: &PageContext, run: &RunRow) -> Self {
        // With no `..`, so that a new attribute cannot be left off the page.
        let RunAbout { description, model, method, rollout, tags, extra } = &run.about;
        let own = vec![
            ("Description", description.clone()),
            ("Model", model.clone().unwrap_or_default()),
            ("Method", method.clone().unwrap_or_default()),
            ("Rollout", if cx.task().scores_changes() { rollout_name(*rollout).into() } else { String::new() }),
            ("Id", run.id.to_string()),
        ];
        Self {
            pairs: pairs(own, tags, extra, &run.provenance, &run.created),
            export_url: export_url(cx, &format!("runs/{}/", run.id)),
            archive: Some(archive_action(cx, run)),
        }
    }
}

fn in_words(ConfigurationCounts { rules, slas }: ConfigurationCounts) -> String {
    format!("{}, {}", count(rules, "rule"), count(slas, "SLA"))
}

fn export_url(cx: &PageContext, below: &str) -> Option<String> {
    let path = format!("/api/v1/benchmarks/{}/{below}export", cx.benchmark.row.slug);
    (cx.is_on_screen() && !cx.benchmark.is_scores_only()).then(|| cx.board.urls.path(&path))
}

#[component]
pub fn OriginCard(origin: Origin) -> impl IntoView {
    let Origin { pairs, export_url, archive } = origin;
    let archive = archive.filter(|_| viewer_may(Clearance::Write));
    let actions = view! {
        {export_url.map(|href| view! { <a href=href>"Export"</a> })}
        {archive.map(|PostAction { label, url }| view! { <PostButton label action=url /> })}
    };
    view! {
        <Card id="origin" title="Where it came from" actions=Some(actions.prerender())>
            <Facts pairs />
        </Card>
    }
}

fn pairs(
    own: Vec<(&str, String)>,
    tags: &Tags,
    extra: &Extra,
    provenance: &Provenance,
    created: &str,
) -> Vec<(String, String)> {
    let named = |(name, value): (&str, String)| (name.to_owned(), value);
    let tags = tags.iter().map(|(name, value)| (name.to_string(), value.to_string()));
    let extra = extra.iter().map(|(name, value)| (name.to_string(), value.text()));
    own.into_iter().map(named).chain(tags).chain(extra).chain(of_import(provenance, created).map(named)).collect()
}

fn of_import(provenance: &Provenance, created: &str) -> [(&'static str, String); 6] {
    let unless_zero = |number: usize| if number == 0 { String::new() } else { with_commas(number) };
    let warnings: Vec<_> =
        provenance.warnings.iter().map(|one| format!("{} ({})", one.message, count(one.count, "time"))).collect();
    [
        ("Imported", words::moment(created)),
        ("From", words::listed(&provenance.sources)),
        ("Format", provenance.format.clone()),
        ("Skipped", unless_zero(provenance.skipped)),
        ("Retries", unless_zero(provenance.retries)),
        ("Warnings", warnings.join("\n")),
    ]
}
