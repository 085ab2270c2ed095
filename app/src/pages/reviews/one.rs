//! May this run ship? One review, with its criteria as they come out now.

use cascadeboard_board::{
    CheckedReview, ErrorKind, REVIEW_PREFIX, Result, Review,
    access::Viewer,
    criteria::{CriterionOutcome, CriterionResult},
};
use cascadeboard_model::{Decision, Filter, Keyword, Page, Params, Query, RunRef, query, quoted, with_commas};
use cascadeboard_present::{
    sentence,
    table::{Cell, Look, Table},
    words::sanitize,
};
use leptos::prelude::*;

use super::form;
use crate::{
    components::{Card, Caveat, DataTable, Link, Markdown, Notice, Signature, Tone},
    context::PageContext,
    downloads::Downloads,
    environment::{Medium, is_site},
    islands::ConfirmButton,
    pages::{
        PageBody, PageData, caveats, compare,
        compare_query::CompareQuery,
        section::{LoadSection, Section, StaticSection},
        wording::Finding,
    },
    prerender::Prerender,
};

query! {
    pub struct ReviewQuery {
        /// Show its form.
        edit: bool,
    }
}

struct ReviewData {
    review: Review,
    edit_url: String,
    delete_url: String,
    criteria: Option<Table>,
    /// The two runs' scores, and the page that has more. `None` once either is deleted.
    comparison: Option<(Table, String)>,
    /// Each is a view, or why it cannot be shown.
    views: Vec<Result<Section, String>>,
}

pub fn load(cx: &PageContext, id: &str, load_section: LoadSection) -> Result<PageData> {
    let CheckedReview { review, passed, results } = cx.board.review(&cx.benchmark, id)?;
    if cx.query::<ReviewQuery>()?.edit {
        return form::for_stored(cx, review);
    }
    // A review is about its own view, whatever the address says.
    let in_view =
        PageContext::new(cx.board, cx.benchmark.clone(), Page::Compare.key(), review.view()?.params(), Medium::Report)?;
    let pair = [&review.content.base, &review.content.candidate].map(|id| cx.benchmark.find_run(id).map(RunRef::from));
    let mut finding = Finding::from(finding(&review, &pair, &results)).with_caveats(caveats::of_the_address(&in_view));
    if review.content.verdict == Decision::Ship && passed == Some(false) {
        finding.caveats.push(Caveat::plain("The verdict is to ship, though not every criterion is met."));
    }
    let mut comparison = None;
    if let [Some(base), Some(candidate)] = &pair {
        let scope = cx.board.scope_about(&cx.benchmark, &in_view.view, &[&base.id, &candidate.id])?;
        let compared = scope.compare(&base.id, &candidate.id)?;
        finding = finding.and(compare::finding(&in_view, &scope, &compared)?);
        let table = compare::summary(&in_view, &compared);
        let caption = format!("{} {}", table.caption, in_view.view_in_words());
        let href = cx.page_url(Page::Compare, &CompareQuery::of_pair(in_view.view.clone(), base, candidate));
        comparison = Some((table.captioned(caption), href));
    }
    let views = review
        .content
        .views
        .iter()
        .zip(&review.view_names)
        .map(|(link, name)| pinned_view(cx, link, name, load_section));
    let data = ReviewData {
        edit_url: cx.here_with(&ReviewQuery { edit: true }),
        delete_url: cx.at(&format!("{}/delete", cx.below), &Params::default()),
        criteria: (!results.is_empty()).then(|| criteria_table(&results).captioned(in_view.view_in_words())),
        comparison,
        views: if cx.wanted.is_some() { Vec::new() } else { views.collect::<Result<_>>()? },
        review,
    };
    Ok(PageData::new(data.review.content.title.clone(), finding, Vec::new(), data).about(pair.iter().flatten()))
}

fn pinned_view(cx: &PageContext, link: &str, name: &str, load_section: LoadSection) -> Result<Result<Section, String>> {
    let (target, called) = (cx.board.link(link)?.0.target, quoted(if name.is_empty() { link } else { name }));
    let is_of_notes = [Page::Notes, Page::Labels].iter().any(|page| page.key() == target.page)
        || target.params.iter().any(|(key, value)| key == "by" && value == Filter::Label.key());
    if target.page.starts_with(REVIEW_PREFIX) || (is_of_notes && !cx.with_notes) {
        return Ok(Err(format!("The pinned view {called} is not shown here.")));
    }
    let params = Params::from_iter(target.params).with("pin", link);
    Ok(match load_section(cx, &target.page, params) {
        Ok(section) => Ok(section.named(name).linked(cx.board.urls.short_link(link))),
        Err(error) if matches!(error.kind(), ErrorKind::Unavailable | ErrorKind::Internal) => return Err(error),
        Err(error) => Err(format!("The pinned view {called} cannot be shown: {error}.")),
    })
}

fn finding(review: &Review, pair: &[Option<RunRef>; 2], results: &[CriterionResult]) -> String {
    let candidate = pair[1].as_ref().map_or("a deleted run".into(), sentence::name);
    let verdict = match review.content.verdict {
        Decision::Undecided => format!("There is no verdict on {candidate} yet."),
        verdict => format!("The verdict is to {} {candidate}.", verdict.key()),
    };
    let met = results.iter().filter(|result| result.has_passed()).count();
    match results.len() {
        0 => verdict,
        all => format!("{verdict} Criteria met: {} of {}.", with_commas(met), with_commas(all)),
    }
}

pub fn criteria_table(results: &[CriterionResult]) -> Table {
    let row = |result: &CriterionResult| {
        let look = match result.outcome {
            CriterionOutcome::Passed => Look::Good,
            CriterionOutcome::Undecided => Look::Warning,
            CriterionOutcome::Failed => Look::Bad,
        };
        [
            Cell::text(&result.criterion),
            Cell::text(result.outcome.key()).look(look),
            Cell::optional(result.slice.as_ref()),
            result.difference.map_or(Cell::missing(), Cell::difference),
            result.score.map_or(Cell::missing(), Cell::score),
            Cell::text(&result.remark),
        ]
    };
    Table::new("criteria", "Criteria")
        .in_fixed_order()
        .columns(["Criterion", "Result"])
        .explained("Slice", "The slice that decided it, or else came closest to failing.")
        .explained("Difference", "The candidate minus the other run, on the samples scored in both.")
        .columns(["Score", "Remark"])
        .rows(results.iter().map(row))
        .without_empty_columns()
}

impl PageBody for ReviewData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().tables(&self.criteria).tables(self.comparison.as_ref().map(|(table, _)| table))
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <ReviewPage data=*self /> }.prerender()
    }
}

#[component]
fn ReviewPage(data: ReviewData) -> impl IntoView {
    let ReviewData { review, edit_url, delete_url, criteria, comparison, views } = data;
    let Review { content, created, edited, token, token_id, .. } = review;
    let viewer = expect_context::<Viewer>();
    let edit = (is_site() && viewer.may_edit(token_id.as_ref())).then(|| view! { <a href=edit_url>"Edit"</a> });
    let delete = (is_site() && viewer.may_delete(token_id.as_ref())).then(|| {
        view! {
            <form method="post" action=delete_url>
                <ConfirmButton label="Delete" question="Delete this review?" />
            </form>
        }
    });
    let comparison = comparison.map(|(table, href)| {
        let more = is_site().then(|| {
            view! {
                <footer>
                    <Link href>"Open the comparison"</Link>
                </footer>
            }
        });
        view! { <DataTable table>{more}</DataTable> }
    });
    let views = views.into_iter().map(|pinned| match pinned {
        Ok(section) => view! { <StaticSection section /> }.prerender(),
        Err(why) => view! { <Notice tone=Tone::Warning>{sanitize(&why)}</Notice> }.prerender(),
    });
    view! {
        <Card id="summary" title="Summary" actions=Some((edit, delete).prerender())>
            <article class="note">
                <header>
                    <Signature author=content.author token created edited />
                </header>
                <Markdown text=content.summary />
            </article>
        </Card>
        {criteria.map(|table| view! { <DataTable table /> })}
        {comparison}
        {views.collect_view()}
    }
}
