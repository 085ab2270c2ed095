//! A leaderboard or a comparison as text, for the command line and the API.

use cascadeboard_board::{
    Board, Result, Scope,
    findings::FEWEST_CLUSTERS,
    questions::{Comparison, GroupComparison, GroupVerdict, Verdict},
};
use cascadeboard_model::{Keyword, Metric, Page, Params, Query, ViewQuery, count, with_commas};
use cascadeboard_present::{
    sentence,
    table::{Table, TextFormat, markdown_text},
    words,
};
use cascadeboard_score::stats::Estimate;

use super::{
    caveats, compare,
    compare_query::CompareQuery,
    groups::{self, GroupsQuery},
    leaderboard,
    reviews::one::criteria_table,
    wording::Finding,
};
use crate::{context::PageContext, environment::Medium};

/// A page's main table, with its finding above and its remarks below.
struct Summary {
    finding: Finding,
    /// A gate's criteria, which stand before the table. CSV has them in its place.
    criteria: Option<Table>,
    table: Table,
    /// These follow the finding's caveats, and the table's caption and the view follow them.
    remarks: Vec<String>,
}

pub fn leaderboard_text(board: &Board, scope: &Scope, params: Params, format: TextFormat) -> Result<String> {
    let cx = PageContext::new(board, scope.benchmark.clone(), Page::Leaderboard.key(), params, Medium::Report)?;
    let cx = PageContext { is_csv: format == TextFormat::Csv, ..cx };
    let leaderboard = scope.leaderboard()?.without_meaningless_rank();
    let summary = Summary {
        finding: leaderboard::finding(&cx, scope, &leaderboard)?,
        criteria: None,
        table: leaderboard::table(&cx, &leaderboard, 0..leaderboard.runs.len(), &[]),
        remarks: Vec::new(),
    };
    Ok(summary.write(&cx, format))
}

/// With a verdict, the Markdown is fit for a pull request.
pub fn comparison_text(
    board: &Board,
    scope: &Scope,
    params: Params,
    comparison: &Comparison,
    verdict: Option<&Verdict>,
    format: TextFormat,
) -> Result<String> {
    let cx = PageContext::new(board, scope.benchmark.clone(), Page::Compare.key(), params, Medium::Report)?;
    let criteria = verdict.filter(|verdict| !verdict.criteria.is_empty());
    let outcome = verdict.map(|verdict| {
        if criteria.is_some() && verdict.passed {
            return "Gate passed: every criterion is met".into();
        }
        gate_outcome(
            &verdict.reasons,
            &comparison.metrics[&scope.metric].estimate,
            scope.metric,
            verdict.margin,
            "clear",
        )
    });
    let query = CompareQuery::of_pair(
        ViewQuery { runs: Vec::new(), ..cx.view.clone() },
        &comparison.base.run,
        &comparison.candidate.run,
    );
    let criteria = criteria.map(|verdict| criteria_table(&verdict.criteria));
    Ok(Summary { criteria, ..comparison_summary(&cx, scope, comparison)? }.write_with(
        &cx,
        format,
        outcome,
        &cx.page_url(Page::Compare, &query),
    ))
}

/// As [`comparison_text`], for two groups of runs.
pub fn group_comparison_text(
    board: &Board,
    scope: &Scope,
    comparison: &GroupComparison,
    best_on: Option<&str>,
    verdict: Option<&GroupVerdict>,
    format: TextFormat,
) -> Result<String> {
    let query = GroupsQuery::of(scope.view.clone(), comparison, best_on);
    let cx =
        PageContext::new(board, scope.benchmark.clone(), Page::CompareGroups.key(), query.params(), Medium::Report)?;
    let outcome = verdict.map(|verdict| {
        gate_outcome(
            &verdict.reasons,
            &comparison.metrics[&scope.metric].estimate,
            scope.metric,
            verdict.margin,
            "clear beside the spread of the seeds",
        )
    });
    let summary = Summary {
        finding: groups::finding(&cx, scope, comparison, best_on),
        criteria: None,
        table: groups::summary(&cx, comparison, best_on),
        remarks: Vec::new(),
    };
    Ok(summary.write_with(&cx, format, outcome, &cx.own_url()))
}

fn comparison_summary(cx: &PageContext, scope: &Scope, comparison: &Comparison) -> Result<Summary> {
    let difference = &comparison.metrics[&scope.metric];
    let tally = format!(
        "Better on {}, worse on {}, the same on {}. {}",
        count(difference.better, "sample"),
        with_commas(difference.worse),
        with_commas(difference.same),
        caveats::about_intervals(&difference.estimate)
    );
    Ok(Summary {
        finding: compare::finding(cx, scope, comparison)?,
        criteria: None,
        table: compare::summary(cx, comparison),
        remarks: vec![tally],
    })
}

/// The gate has failed if there are `reasons`. `clear` says what a regression must be to fail it.
fn gate_outcome(reasons: &[String], difference: &Estimate, metric: Metric, margin: f64, clear: &str) -> String {
    if !reasons.is_empty() {
        return format!("Gate failed: {}", reasons.join(", and "));
    }
    let clusters = caveats::clusters(difference);
    let but = match difference.merit().map(|gain| (gain, words::score(Some(-gain)))) {
        _ if difference.clusters < FEWEST_CLUSTERS => {
            format!(", but no regression can fail it on only {clusters}: that takes {FEWEST_CLUSTERS}")
        }
        Some((gain, loss)) if gain < -margin && loss != "0.000" => format!(
            ", though {} is {loss} {}: to fail it a regression must be {clear}, and show in at least {FEWEST_CLUSTERS} of the {clusters}",
            metric.label(),
            if difference.range.lower_is_better { "higher" } else { "lower" }
        ),
        _ => String::new(),
    };
    format!("Gate passed, with a margin of {margin}{but}")
}

impl Summary {
    /// The gate's `outcome` heads the text. Markdown links to the page at `url`, if the server's public address is known.
    fn write_with(self, cx: &PageContext, format: TextFormat, outcome: Option<String>, url: &str) -> String {
        let urls = &cx.board.urls;
        let link = (!urls.origin().is_empty()).then(|| format!("\n[Open the comparison]({})\n", urls.public(url)));
        let (heading, link) = match format {
            TextFormat::Csv => (None, None),
            TextFormat::Markdown => (outcome.map(|outcome| format!("### {}\n\n", markdown_text(&outcome))), link),
            TextFormat::Table | TextFormat::Json => {
                (outcome.map(|outcome| format!("{}.\n\n", words::sanitize(&outcome))), None)
            }
        };
        format!("{}{}{}", heading.unwrap_or_default(), self.write(cx, format), link.unwrap_or_default())
    }

    /// CSV is the table alone.
    fn write(self, cx: &PageContext, format: TextFormat) -> String {
        let table = Table { simulated: cx.is_simulated(), ..self.table };
        let criteria = self.criteria.map(|criteria| Table { simulated: table.simulated, ..criteria });
        let all =
            |write: fn(&Table) -> String| criteria.iter().chain([&table]).map(write).collect::<Vec<_>>().join("\n");
        let (rows, escape): (_, fn(&str) -> String) = match format {
            TextFormat::Csv => return criteria.as_ref().unwrap_or(&table).to_csv(),
            TextFormat::Markdown => (all(Table::to_markdown), sentence::markdown),
            TextFormat::Table | TextFormat::Json => (all(Table::to_terminal), sentence::plain),
        };
        let caveats = caveats::of_the_address(cx).into_iter().chain(self.finding.caveats).map(|caveat| caveat.text);
        let remarks = caveats.chain(self.remarks).chain([table.caption, cx.view_in_words()]);
        let remarks: String = remarks.map(|remark| escape(&remark) + "\n").collect();
        format!("{}\n\n{rows}\n{remarks}", escape(&self.finding.text))
    }
}
