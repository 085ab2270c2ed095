//! The small graph above a diff: a tree where causes are known, and else the tables in write order.

use cascadeboard_board::{Status, questions::Case};
use cascadeboard_model::{RunRef, count};
use cascadeboard_present::words::shortened;
use cascadeboard_score::{DiffKind, DiffRow};
use leptos::prelude::*;

use super::{rows::row_anchor, tree::Tree};
use crate::{components::RunName, environment::is_site, prerender::Prerender};

const MOST_NODES: usize = 24;

pub struct Graph {
    has_causes: bool,
    /// The run whose prediction colours the nodes.
    run: Option<RunRef>,
    roots: Siblings,
}

struct Siblings {
    nodes: Vec<GraphNode>,
    /// How many more there was no room for.
    omitted: usize,
}

/// Sibling records of one table that one rule wrote.
struct GraphNode {
    class: &'static str,
    name: String,
    rule: Option<String>,
    tally: String,
    href: String,
    children: Option<Siblings>,
}

impl Graph {
    /// Coloured by how much `case` predicted. `None` if it would have fewer than two nodes.
    pub fn new(tree: &Tree, truth: &[DiffRow], case: Option<&Case>) -> Option<Self> {
        let answered = case.filter(|case| case.status == Status::Answered);
        let mut builder = GraphBuilder { tree, truth, answered, room: MOST_NODES };
        let (has_causes, roots) = (tree.has_causes(), builder.siblings(&tree.roots));
        (has_causes || roots.nodes.len() > 1).then_some(Self {
            has_causes,
            run: answered.map(|case| case.run.clone()),
            roots,
        })
    }
}

struct GraphBuilder<'a> {
    tree: &'a Tree<'a>,
    truth: &'a [DiffRow],
    answered: Option<&'a Case>,
    /// How many more nodes may be added.
    room: usize,
}

impl GraphBuilder<'_> {
    fn siblings(&mut self, groups: &[usize]) -> Siblings {
        let gathered = self.tree.alike(groups);
        let nodes: Vec<_> = gathered.iter().map_while(|alike| self.node(alike)).collect();
        Siblings { omitted: gathered.len() - nodes.len(), nodes }
    }

    /// `None` once there is no room.
    fn node(&mut self, alike: &[usize]) -> Option<GraphNode> {
        self.room = self.room.checked_sub(1)?;
        let groups = &self.tree.groups;
        let children: Vec<_> = alike.iter().flat_map(|&group| &groups[group].children).copied().collect();
        let rows: Vec<_> = alike.iter().flat_map(|&group| &groups[group].rows).copied().collect();
        let (first, (class, tally)) = (&groups[alike[0]], self.class_and_tally(&rows));
        let table = shortened(first.table, 32);
        Some(GraphNode {
            class,
            name: if alike.len() > 1 { format!("{table} ×{}", alike.len()) } else { table },
            rule: first.rule.map(|rule| shortened(rule, 34)),
            tally,
            href: format!("#{}", row_anchor(self.truth[rows[0]].index)),
            children: (!children.is_empty()).then(|| self.siblings(&children)),
        })
    }

    fn class_and_tally(&self, rows: &[usize]) -> (&'static str, String) {
        let all = count(rows.len(), "row");
        let Some(case) = self.answered else { return ("node", all) };
        let of_kind = |kind| rows.iter().filter(|&&row| case.rows[row].kind == kind).count();
        let [right, wrong, missed] = [DiffKind::Match, DiffKind::WrongValue, DiffKind::Missed].map(of_kind);
        let class = match (right, wrong, missed) {
            (0, 0, 0) => return ("node", format!("{all}, ignored")),
            (_, 0, 0) => "node match",
            (0, 0, _) => "node missed",
            _ => "node wrong",
        };
        let wrong_values = if wrong > 0 { format!(", {}", count(wrong, "wrong value")) } else { String::new() };
        (class, format!("{right} of {} right{wrong_values}", count(right + wrong + missed, "row")))
    }
}

#[component]
pub fn CascadeGraph(graph: Graph) -> impl IntoView {
    let class = if graph.has_causes { "cascade tree" } else { "cascade chain" };
    let whose =
        graph.run.map(|run| view! { <p class="mb-2 text-muted">"The cascade, coloured for "<RunName run /></p> });
    view! {
        <div class=class tabindex="0" role="group" aria-label="The cascade">
            {whose}
            <NodeList siblings=graph.roots />
        </div>
    }
    .prerender()
}

#[component]
fn NodeList(siblings: Siblings) -> impl IntoView {
    let Siblings { nodes, omitted } = siblings;
    let more = (omitted > 0).then(|| {
        view! {
            <li>
                <span class="node">{format!("{omitted} more")}</span>
            </li>
        }
    });
    view! { <ul>{nodes.into_iter().map(|node| view! { <NodeItem node /> }).collect_view()}{more}</ul> }.prerender()
}

#[component]
fn NodeItem(node: GraphNode) -> impl IntoView {
    let GraphNode { class, name, rule, tally, href, children } = node;
    let content = view! {
        <code>{name}</code>
        {rule.map(|rule| view! { <small>{rule}</small> })}
        <small>{tally}</small>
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
    view! { <li>{label}{children.map(|siblings| view! { <NodeList siblings /> })}</li> }.prerender()
}
