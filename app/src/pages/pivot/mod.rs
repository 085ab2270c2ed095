//! The scores by any two of model, method, tag, split and tier.

mod sheet;

use cascadeboard_board::{
    ErrorKind, Result, Scope,
    questions::{NO_KEY, PivotBy, PivotQuery},
};
use cascadeboard_model::{GroupBy, Page, query::QueryValue};
use cascadeboard_present::table::Table;
use leptos::prelude::*;

use self::sheet::Sheet;
use super::{PageBody, PageData, grouping, wording::Finding};
use crate::{
    components::{Control, DataTable},
    context::PageContext,
    downloads::Downloads,
    prerender::Prerender,
};

const TITLE: &str = "Table";

struct PivotData(Table);

/// What the rows and the columns can be by, the likeliest first.
fn choices(cx: &PageContext, scope: &Scope, query: &PivotQuery) -> Result<Vec<PivotBy>> {
    let mut groupings = scope.groupings();
    groupings.sort_by_key(|by| (*by != GroupBy::Model, *by != GroupBy::Method));
    let (within, recipes): (Vec<_>, Vec<_>) =
        groupings.into_iter().partition(|by| cx.benchmark.run_tags().is_within_recipe(by));
    let split = cx.benchmark.contents()?.has_splits.then_some(PivotBy::Split);
    let tier = (cx.task().has_page(Page::Tiers) && !scope.metric.is_custom()).then_some(PivotBy::Tier);
    let runs = |groupings: Vec<GroupBy>| groupings.into_iter().map(PivotBy::Runs);
    let mut choices: Vec<_> = runs(recipes).chain(split).chain(tier).chain(runs(within)).collect();
    for given in [&query.rows, &query.columns].into_iter().flatten() {
        choices.extend((!choices.contains(given)).then(|| given.clone()));
    }
    Ok(choices)
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let (mut query, scope) = (cx.query::<PivotQuery>()?, cx.scope()?.in_its_metric());
    let choices = choices(cx, &scope, &query)?;
    let first_besides =
        |other: &Option<PivotBy>| choices.iter().find(|choice| Some(*choice) != other.as_ref()).cloned();
    query.rows = query.rows.or_else(|| first_besides(&query.columns));
    // Picking the columns' choice for the rows moves the columns on.
    query.columns =
        query.columns.filter(|columns| Some(columns) != query.rows.as_ref()).or_else(|| first_besides(&query.rows));
    let Some((rows, columns)) = query.rows.clone().zip(query.columns.clone()) else {
        let advice = "Give the runs a model, a method or tags, or give the samples a \"split\".";
        return Ok(PageData::unsupported(
            TITLE,
            "This view has fewer than two things to make a table by.",
            advice,
            Control::of_runs(cx, []),
        ));
    };
    let select = |name, label, options: Vec<(String, String)>, chosen: String| Control::Select {
        name,
        label,
        help: "",
        options,
        chosen,
    };
    let options = || choices.iter().map(|by| (by.to_text(), by.noun().to_owned())).collect();
    let mut controls = vec![
        select("rows", "Rows", options(), rows.to_text()),
        select("columns", "Columns", options(), columns.to_text()),
    ];

    let mut pivot = match scope.pivot(&PivotQuery { from: None, to: None, ..query.clone() }) {
        // The reader needs the controls to choose another table.
        Err(error) if error.kind() == ErrorKind::Invalid && cx.is_on_screen() => {
            let (finding, advice) =
                (format!("This table cannot be made: {error}."), "Choose other rows or columns, or filter the runs.");
            return Ok(PageData::unsupported(TITLE, &finding, advice, Control::of_runs(cx, controls)));
        }
        pivot => pivot?,
    };
    let keys: Vec<_> = pivot.columns.iter().map(|key| key.clone().unwrap_or(NO_KEY.into())).collect();
    let unknown = grouping::known_choices(
        [&mut query.from, &mut query.to],
        &Vec::from_iter(keys.iter().map(String::as_str)),
        "column",
    );
    let usual = pivot.from.zip(pivot.to);
    if query.from.is_some() || query.to.is_some() {
        pivot = scope.pivot(&query)?;
    }
    if let Some((from, to)) = pivot.from.zip(pivot.to) {
        // The usual pair is left out of the address, so that it follows a change of the columns.
        let is_usual = Some((from, to)) == usual;
        for (name, label, chosen) in [("from", "Difference from", from), ("to", "to", to)] {
            let value = |place: usize| if is_usual && place == chosen { String::new() } else { keys[place].clone() };
            controls.push(select(
                name,
                label,
                (0..keys.len()).map(|place| (value(place), keys[place].clone())).collect(),
                value(chosen),
            ));
        }
        (query.from, query.to) = (Some(keys[from].clone()), Some(keys[to].clone()));
    }
    controls.push(grouping::best_on_control(cx, "all, averaged")?);

    let sheet = Sheet { cx, pivot: &pivot, axes: [&rows, &columns], is_inferred: scope.tiers_inferred() };
    let best = query.best_on.as_ref().map(|split| format!(" {}", grouping::about_best(split, &pivot.view)));
    let finding = Finding::from(sheet.finding() + &best.unwrap_or_default())
        .with_caveats(grouping::caveats(cx, &scope, &pivot.warnings))
        .with_caveats(unknown);
    Ok(PageData::new(TITLE, finding, Control::of_runs(cx, controls), PivotData(sheet.table())).settling(&query))
}

impl PageBody for PivotData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().table(&self.0)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <DataTable table=self.0 /> }.prerender()
    }
}
