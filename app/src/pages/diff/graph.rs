//! The small graph above a diff.

use cascadeboard_board::Status;
use cascadeboard_model::count;
use leptos::prelude::*;

use super::{rows::Sheet, tree::Group};
use crate::{environment::Medium, words::shortened};

const GRAPH_NODES: usize = 24;

impl Sheet<'_> {
    /// The cascade at a glance: a tree where causes are known, and else its tables in write order.
    pub fn graph(&self) -> Option<AnyView> {
        let class = if self.tree.has_causes() { "cascade tree" } else { "cascade chain" };
        let nodes = self.nodes(&self.tree.roots, &mut { GRAPH_NODES });
        (self.tree.has_causes() || self.tree.alike(&self.tree.roots).len() > 1).then(|| {
            view! { <div class=class tabindex="0" role="group" aria-label="The cascade">{nodes}</div> }.into_any()
        })
    }

    fn nodes(&self, groups: &[usize], room: &mut usize) -> AnyView {
        let (gathered, mut items) = (self.tree.alike(groups), Vec::new());
        for (index, alike) in gathered.iter().enumerate() {
            if *room == 0 {
                items.push(
                    view! { <li><span class="node">{format!("{} more", gathered.len() - index)}</span></li> }
                        .into_any(),
                );
                break;
            }
            *room -= 1;
            let members = || alike.iter().map(|&group| &self.tree.groups[group]);
            let children: Vec<_> = members().flat_map(|group| &group.children).copied().collect();
            let rows: Vec<_> = members().flat_map(|group| &group.rows).copied().collect();
            let node = self.node(&self.tree.groups[alike[0]], alike.len(), &rows);
            items.push(
                view! { <li>{node}{(!children.is_empty()).then(|| self.nodes(&children, room))}</li> }.into_any(),
            );
        }
        view! { <ul>{items}</ul> }.into_any()
    }

    fn node(&self, first: &Group, records: usize, rows: &[usize]) -> AnyView {
        let answered = self.cases.first().filter(|case| case.status == Status::Answered);
        let named = answered.map(|case| rows.iter().filter(|&&row| case.rows[row].predicted.is_some()).count());
        let (class, tally) = match named {
            None => ("node", count(rows.len(), "row")),
            Some(named) => {
                let class = if named == rows.len() {
                    "node match"
                } else if named == 0 {
                    "node missed"
                } else {
                    "node wrong"
                };
                (class, format!("{named} of {} predicted", count(rows.len(), "row")))
            }
        };
        let name = if records > 1 {
            format!("{} ×{records}", shortened(first.table, 32))
        } else {
            shortened(first.table, 32)
        };
        let content = view! { <code>{name}</code>{first.rule.map(|rule| view! { <small>{shortened(rule, 34)}</small> })}<small>{tally}</small> };
        match self.cx.medium {
            Medium::Site => {
                view! { <a class=class href=format!("#row-{}", self.truth[rows[0]].index)>{content}</a> }.into_any()
            }
            Medium::Report => view! { <span class=class>{content}</span> }.into_any(),
        }
    }
}
