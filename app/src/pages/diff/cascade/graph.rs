//! The audit log's cascade beside each run's: a tree where causes are known, and else the tables in write order.

use cascadeboard_board::{Status, questions::Case};
use cascadeboard_model::{RunRef, count, with_commas};
use cascadeboard_present::words::shortened;
use cascadeboard_score::{DiffKind, DiffRow};
use leptos::prelude::*;

use super::{
    chains::Chains,
    rows::{Line, extra_anchor, row_anchor},
    summary::{distinct, size},
    tree::Tree,
};
use crate::{components::RunName, environment::is_site, pages::diff::grid::Sign, prerender::Prerender};

/// Of the audit log's in one drawing, and as many again of invented ones.
const MOST_NODES: usize = 60;
/// Names wrap. This only keeps one that is no name from filling the page.
const LONGEST_NAME: usize = 300;

const PARTLY: Sign = Sign { symbol: "~", name: "partly matched", ..Sign::WRONG };
const INVENTED: Sign = Sign { name: "invented", ..Sign::EXTRA };

pub struct Graph {
    truth: Siblings,
    /// `None` for a run with no answer.
    runs: Vec<(RunRef, Option<Siblings>)>,
}

#[derive(Default)]
struct Siblings {
    nodes: Vec<Node>,
    /// Those that are missed only because their cause is, and how many rows they have.
    consequences: (Vec<Node>, usize),
    /// How many more there was no room for.
    omitted: usize,
}

/// Sibling records of one table that one rule wrote, or a table in which a run invented changes.
struct Node {
    sign: Option<Sign>,
    name: String,
    rule: Option<String>,
    tally: String,
    is_first_miss: bool,
    href: String,
    children: Siblings,
}

impl Graph {
    /// `chains` has one for each case, and `extras` are the diff's lines that the audit log lacks. `None` if there would be
    /// no more than one node to a drawing.
    pub fn new<'a>(
        tree: &'a Tree,
        truth: &'a [DiffRow],
        cases: &'a [Case],
        chains: &'a [Chains],
        extras: &[Line],
    ) -> Option<Self> {
        let draw = |answered| Builder { tree, truth, answered, room: MOST_NODES }.siblings(&tree.roots);
        let of_run = |(column, (case, chains)): (usize, (&'a Case, &'a Chains))| {
            let with_inventions = || draw(Some((case, chains))).with_inventions(case, extras, column);
            (case.run.clone(), (case.status == Status::Answered).then(with_inventions))
        };
        let graph = Self { truth: draw(None), runs: cases.iter().zip(chains).enumerate().map(of_run).collect() };
        let has_several =
            graph.runs.iter().flat_map(|(_, roots)| roots).chain([&graph.truth]).any(|roots| roots.nodes.len() > 1);
        (has_several || tree.has_causes()).then_some(graph)
    }
}

impl Siblings {
    fn with_inventions(mut self, case: &Case, extras: &[Line], column: usize) -> Self {
        let invented = extras.iter().filter_map(|line| {
            let Line::Extra(line) = line else { return None };
            line.cells[column].as_ref().filter(|cell| cell.kind == DiffKind::Extra).map(|_| line)
        });
        let invented: Vec<_> = invented.collect();
        let tables: Vec<_> = invented.chunk_by(|a, b| a.table == b.table).collect();
        let invented_in = |table: &str| {
            distinct(case.rows.iter().filter(|row| row.kind == DiffKind::Extra && row.table == table)).count()
        };
        self.omitted += tables.len().saturating_sub(MOST_NODES);
        self.nodes.extend(tables.into_iter().take(MOST_NODES).map(|lines| Node {
            sign: Some(INVENTED),
            name: shortened(&lines[0].table, LONGEST_NAME),
            rule: None,
            tally: format!("{} invented", count(invented_in(&lines[0].table), "change")),
            is_first_miss: false,
            href: format!("#{}", extra_anchor(lines[0].index)),
            children: Self::default(),
        }));
        self
    }
}

struct Builder<'a> {
    tree: &'a Tree<'a>,
    truth: &'a [DiffRow],
    /// `None` for the audit log's own drawing.
    answered: Option<(&'a Case, &'a Chains)>,
    /// How many more nodes may be added.
    room: usize,
}

impl Builder<'_> {
    fn siblings(&mut self, groups: &[usize]) -> Siblings {
        let mut siblings = Siblings::default();
        for alike in self.tree.alike(groups) {
            let follows = self.answered.is_some_and(|(_, chains)| chains.only_follow(self.tree, &alike));
            match self.node(&alike) {
                Some(node) if follows => {
                    siblings.consequences.0.push(node);
                    siblings.consequences.1 += self.tree.rows_under(&alike).len();
                }
                Some(node) => siblings.nodes.push(node),
                None => siblings.omitted += 1,
            }
        }
        siblings
    }

    /// `None` once there is no room.
    fn node(&mut self, alike: &[usize]) -> Option<Node> {
        self.room = self.room.checked_sub(1)?;
        let groups = &self.tree.groups;
        let children: Vec<_> = alike.iter().flat_map(|&group| &groups[group].children).copied().collect();
        let rows: Vec<_> = alike.iter().flat_map(|&group| &groups[group].rows).copied().collect();
        let (first, (sign, tally)) = (&groups[alike[0]], self.sign_and_tally(&rows));
        let table = shortened(first.table, LONGEST_NAME);
        Some(Node {
            sign,
            name: if alike.len() > 1 { format!("{table} ×{}", alike.len()) } else { table },
            rule: first.rule.map(|rule| shortened(rule, LONGEST_NAME)),
            tally,
            is_first_miss: self
                .answered
                .is_some_and(|(_, chains)| rows.iter().any(|row| chains.first_misses.contains(row))),
            href: format!("#{}", row_anchor(self.truth[rows[0]].index)),
            children: self.siblings(&children),
        })
    }

    fn sign_and_tally(&self, rows: &[usize]) -> (Option<Sign>, String) {
        let all = size(rows.iter().map(|&row| &self.truth[row]));
        let Some((case, _)) = self.answered else { return (None, all) };
        let of_kind = |kind| distinct(rows.iter().map(|&row| &case.rows[row]).filter(|row| row.kind == kind)).count();
        let [right, wrong, missed] = [DiffKind::Match, DiffKind::WrongValue, DiffKind::Missed].map(of_kind);
        let sign = match (right, wrong, missed) {
            (0, 0, 0) => return (Some(Sign::IGNORED), format!("{all}, ignored")),
            (_, 0, 0) => Sign::MATCH,
            (0, 0, _) => Sign::MISSED,
            (_, 0, _) => PARTLY,
            _ => Sign::WRONG,
        };
        let wrong_values = if wrong > 0 { format!(", {}", count(wrong, "wrong value")) } else { String::new() };
        (Some(sign), format!("{right} of {} right{wrong_values}", count(right + wrong + missed, "change")))
    }
}

#[component]
pub fn CascadeGraph(graph: Graph) -> impl IntoView {
    let Graph { truth, runs } = graph;
    let key = [Sign::MATCH, PARTLY, Sign::WRONG, Sign::MISSED, INVENTED].map(|sign| {
        view! {
            <span class=format!("node {}", sign.class)>
                <span class="sign" aria-hidden="true">
                    {sign.symbol}
                </span>
                " "
                {sign.name}
            </span>
        }
    });
    let key = runs.iter().any(|(_, roots)| roots.is_some()).then(|| {
        view! {
            <footer>
                {key}<span>"A node counts a change once, however many records have it. Two nodes can share one."</span>
            </footer>
        }
    });
    let of_run = |(run, roots): (RunRef, Option<Siblings>)| {
        let drawing = roots.map_or_else(|| view! { <p class="text-muted">"No answer."</p> }.prerender(), list);
        view! {
            <div>
                <h2>
                    <RunName run />
                </h2>
                {drawing}
            </div>
        }
    };
    view! {
        <section class="card cascade" aria-label="The cascade">
            <div tabindex="0">
                <div>
                    <h2>"Audit log"</h2>
                    {list(truth)}
                </div>
                {runs.into_iter().map(of_run).collect_view()}
            </div>
            {key}
        </section>
    }
    .prerender()
}

fn list(Siblings { nodes, consequences: (folded, rows), omitted }: Siblings) -> AnyView {
    if nodes.is_empty() && folded.is_empty() && omitted == 0 {
        return ().prerender();
    }
    let folded = (!folded.is_empty()).then(|| {
        let drawing = list(Siblings { nodes: folded, ..Siblings::default() });
        view! {
            <li>
                <details>
                    <summary>{consequences_in_words(rows)}</summary>
                    {drawing}
                </details>
            </li>
        }
    });
    let more = (omitted > 0)
        .then(|| view! { <li class="text-muted">{format!("{} more, in the rows below", with_commas(omitted))}</li> });
    view! { <ul>{nodes.into_iter().map(item).collect_view()}{folded}{more}</ul> }.prerender()
}

pub fn consequences_in_words(rows: usize) -> String {
    format!("{} missed as a result", count(rows, "more row"))
}

fn item(Node { sign, name, rule, tally, is_first_miss, href, children }: Node) -> AnyView {
    let class = format!("node {}", sign.map_or("", |sign| sign.class));
    let content = view! {
        {sign
            .map(|sign| {
                view! {
                    <span class="sign" role="img" aria-label=sign.name>
                        {sign.symbol}
                    </span>
                    " "
                }
            })}
        <code>{name}</code>
        " "
        {rule
            .map(|rule| {
                view! {
                    <span class="rule">{rule}</span>
                    " "
                }
            })}
        <small>{tally}</small>
        {is_first_miss
            .then(|| {
                view! {
                    " "
                    <span class="badge first-miss">"first miss"</span>
                }
            })}
    };
    let label = if is_site() {
        view! {
            <a class=class href=href>
                {content}
            </a>
        }
        .prerender()
    } else {
        view! { <span class=class>{content}</span> }.prerender()
    };
    view! { <li>{label}{list(children)}</li> }.prerender()
}
