//! A leaderboard or a comparison as text, for the command line and the API.

use cascadeboard_board::{
    Board, Page, Result, Scope,
    questions::{Comparison, Verdict},
};
use cascadeboard_model::{Keyword, Params, count, with_commas};

use super::{compare, leaderboard, verdict};
use crate::{
    context::PageContext,
    environment::Medium,
    table::{Table, TextFormat, markdown_text},
    words::sanitize,
};

pub fn leaderboard_text(board: &Board, scope: &Scope, params: Params, format: TextFormat) -> Result<String> {
    let (cx, answer) =
        (PageContext::new(board, scope.benchmark.clone(), "", params, Medium::Report)?, scope.leaderboard()?);
    let table = leaderboard::table(&cx, &answer, &[]);
    let caveats = verdict::caveats(&cx, scope, &answer)?.into_iter().map(|caveat| caveat.text);
    let after = caveats.chain([table.caption.clone(), cx.view_in_words()]).collect();
    Ok(write(&cx, format, vec![verdict::finding(&answer)], table, after))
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
    let (cx, metric) =
        (PageContext::new(board, scope.benchmark.clone(), Page::Compare.key(), params, Medium::Report)?, scope.metric);
    let (table, difference) = (compare::summary(&cx, comparison), &comparison.metrics[&metric]);
    let [better, worse, same] =
        [count(difference.better, "sample"), with_commas(difference.worse), with_commas(difference.same)];
    let mut after = vec![
        format!(
            "Better on {better}, worse on {worse}, the same on {same}. {}",
            verdict::about_intervals(&difference.estimate)
        ),
        table.caption.clone(),
        cx.view_in_words(),
    ];
    after.splice(..0, compare::caveats(&cx, scope, comparison).into_iter().map(|caveat| caveat.text));
    let mut text = write(&cx, format, vec![compare::finding(comparison, metric)], table, after);
    if let Some(verdict) = verdict.filter(|_| format != TextFormat::Csv) {
        let outcome = if verdict.passed {
            format!("Gate passed, with a margin of {}", verdict.margin)
        } else {
            format!("Gate failed: {}", verdict.reasons.join(", and "))
        };
        text = if format == TextFormat::Markdown {
            format!("### {outcome}\n\n{text}")
        } else {
            format!("{outcome}.\n\n{text}")
        };
    }
    if format == TextFormat::Markdown && !board.urls.origin().is_empty() {
        let link = cx.to(
            Page::Compare,
            &[("base", &comparison.base.run.id), ("candidate", &comparison.candidate.run.id), ("run", "")],
        );
        text += &format!("\n[Open the comparison]({})\n", board.urls.public(&link));
    }
    Ok(text)
}

/// CSV is the table alone.
fn write(cx: &PageContext, format: TextFormat, before: Vec<String>, table: Table, after: Vec<String>) -> String {
    let table = Table { simulated: cx.is_simulated(), ..table };
    let (table, inert): (_, fn(&str) -> String) = match format {
        TextFormat::Csv => return table.to_csv(),
        TextFormat::Markdown => (table.to_markdown(), markdown_text),
        TextFormat::Table | TextFormat::Json => (table.to_terminal(), sanitize),
    };
    let lines = |lines: Vec<String>| lines.iter().map(|line| inert(line) + "\n").collect::<String>();
    format!("{}\n{table}\n{}", lines(before), lines(after))
}
