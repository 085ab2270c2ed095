//! A leaderboard or a comparison as text, for the command line and the API.

use cascadeboard_board::{
    Board, Result, Scope,
    findings::FEWEST_CLUSTERS,
    questions::{Comparison, Verdict},
};
use cascadeboard_model::{Keyword, Page, Params, ViewQuery, count, with_commas};
use cascadeboard_present::{
    sentence,
    table::{Table, TextFormat},
};

use super::{
    caveats,
    compare::{self, CompareQuery},
    leaderboard,
    wording::Finding,
};
use crate::{context::PageContext, environment::Medium};

/// A page's main table, with its finding above and its remarks below.
struct Summary {
    finding: Finding,
    table: Table,
    /// These follow the finding's caveats, and the table's caption and the view follow them.
    remarks: Vec<String>,
}

pub fn leaderboard_text(board: &Board, scope: &Scope, params: Params, format: TextFormat) -> Result<String> {
    let cx = PageContext::new(board, scope.benchmark.clone(), Page::Leaderboard.key(), params, Medium::Report)?;
    let leaderboard = scope.leaderboard()?.without_meaningless_rank();
    let summary = Summary {
        finding: leaderboard::finding(&cx, scope, &leaderboard)?,
        table: leaderboard::table(&cx, &leaderboard, &[]),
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
    let text = comparison_summary(&cx, scope, comparison)?.write(&cx, format);
    let outcome = verdict.map(gate_outcome);
    let (heading, link) = match format {
        TextFormat::Csv => (None, None),
        TextFormat::Markdown => (outcome.map(|outcome| format!("### {outcome}\n\n")), markdown_link(&cx, comparison)),
        TextFormat::Table | TextFormat::Json => (outcome.map(|outcome| format!("{outcome}.\n\n")), None),
    };
    Ok(format!("{}{text}{}", heading.unwrap_or_default(), link.unwrap_or_default()))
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
        table: compare::summary(cx, comparison),
        remarks: vec![tally],
    })
}

fn gate_outcome(verdict: &Verdict) -> String {
    if verdict.passed {
        let difference = &verdict.comparison.metrics[&verdict.metric].estimate;
        let but = match difference.mean {
            _ if difference.clusters < FEWEST_CLUSTERS => {
                format!(
                    ", but no loss can fail it on only {}: that takes {FEWEST_CLUSTERS}",
                    caveats::clusters(difference)
                )
            }
            Some(mean) if mean < -verdict.margin && cascadeboard_present::words::score(Some(-mean)) != "0.000" => {
                format!(
                    ", though {} is {} lower: to fail it a loss must be clear, and show in at least {FEWEST_CLUSTERS} of the {}",
                    verdict.metric.label(),
                    cascadeboard_present::words::score(Some(-mean)),
                    caveats::clusters(difference)
                )
            }
            _ => String::new(),
        };
        format!("Gate passed, with a margin of {}{but}", verdict.margin)
    } else {
        format!("Gate failed: {}", verdict.reasons.join(", and "))
    }
}

/// `None` if the server's public address is unknown.
fn markdown_link(cx: &PageContext, comparison: &Comparison) -> Option<String> {
    let urls = &cx.board.urls;
    let view = ViewQuery { runs: Vec::new(), ..cx.view.clone() };
    let link =
        cx.page_url(Page::Compare, &CompareQuery::of_pair(view, &comparison.base.run, &comparison.candidate.run));
    (!urls.origin().is_empty()).then(|| format!("\n[Open the comparison]({})\n", urls.public(&link)))
}

impl Summary {
    /// CSV is the table alone.
    fn write(self, cx: &PageContext, format: TextFormat) -> String {
        let table = Table { simulated: cx.is_simulated(), ..self.table };
        let (rows, escape): (_, fn(&str) -> String) = match format {
            TextFormat::Csv => return table.to_csv(),
            TextFormat::Markdown => (table.to_markdown(), sentence::markdown),
            TextFormat::Table | TextFormat::Json => (table.to_terminal(), sentence::plain),
        };
        let caveats = caveats::of_the_address(cx).into_iter().chain(self.finding.caveats).map(|caveat| caveat.text);
        let remarks = caveats.chain(self.remarks).chain([table.caption, cx.view_in_words()]);
        let remarks: String = remarks.map(|remark| escape(&remark) + "\n").collect();
        format!("{}\n\n{rows}\n{remarks}", escape(&self.finding.text))
    }
}
