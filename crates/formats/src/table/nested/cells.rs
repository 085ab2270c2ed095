//! The cells that one item gives to the rows: its mapped values, and its other members under their own names.

use std::collections::HashMap;

use cascadeboard_model::{Keyword, Text};

use super::{
    item::Item,
    path::{self, Step},
    plan::{Mapped, OF_CHANGE, Plan},
};
use crate::{
    Options,
    error::ParseError,
    table::{
        collector::MOST_COLUMNS,
        columns::{self, Role, is_same},
    },
};

/// What a sample takes from the items around it. A trajectory's state or cost is not each step's.
const INHERITED: [Role; 6] = [Role::World, Role::Split, Role::Trajectory, Role::Tags, Role::Trial, Role::Error];

#[derive(Clone)]
pub struct Cell {
    pub header: Text,
    pub text: Text,
    pub role: Option<Role>,
}

/// The text of the cell that has `role`, unless it is empty.
pub fn text_of(cells: &[Cell], role: Role) -> Option<&Text> {
    cells.iter().find(|cell| cell.role == Some(role)).map(|cell| &cell.text).filter(|text| !text.is_empty())
}

pub struct CellReader {
    options: Options,
    /// The role of each key, and whether a mapping has its name. Both are slow to look up, and keys repeat.
    known: HashMap<Text, (Option<Role>, bool)>,
}

impl CellReader {
    pub fn new(options: &Options) -> Self {
        Self { options: options.clone(), known: HashMap::new() }
    }

    /// Ends with those of `outer`, the cells of the items around it, that its own do not hide.
    pub fn read(&mut self, plan: &Plan, depth: usize, item: &Item, outer: &[Cell]) -> (Vec<Cell>, Option<ParseError>) {
        let (mut cells, mut error) = (Vec::new(), None);
        let way = plan.lists.get(depth);
        let mut taken = Vec::from_iter(way.and_then(|way| item.first_member(way)));
        for one in plan.mapped.iter().filter(|one| one.depth == depth || is_sought(one, plan, depth, outer)) {
            let literal = [Step::Key(one.header.as_str().into())];
            let is_literal = depth == 0 && item.members.entries.iter().any(|(key, _)| *key == one.header);
            let steps = if is_literal { &literal[..] } else { &one.rest };
            let text = item.value(steps).map_err(|own| error.get_or_insert(own)).unwrap_or_default();
            taken.extend(item.first_member(steps).filter(|_| steps.len() == 1));
            cells.extend(text.map(|text| Cell { header: one.header.as_str().into(), text, role: one.role }));
        }
        if !item.members.is_list && !way.is_some_and(Vec::is_empty) {
            let others = item.members.entries.iter().enumerate().filter(|(at, _)| !taken.contains(at));
            let beside = way.map(|way| item.beside(way)).unwrap_or_default();
            let others = others.map(|(_, entry)| entry).chain(&beside);
            cells.extend(others.map(|(key, text)| self.member(plan, depth, key, text)));
        }
        let hides =
            |own: &Cell, cell: &Cell| own.header == cell.header || (own.role.is_some() && own.role == cell.role);
        let inherited: Vec<_> =
            outer.iter().filter(|cell| !cells.iter().any(|own| hides(own, cell))).cloned().collect();
        cells.extend(inherited);
        (cells, error)
    }

    /// A cell that the file does not have. `None` if the mapping leaves no header for `role`.
    pub fn made_up(&self, plan: &Plan, role: Role, text: Text) -> Option<Cell> {
        let header = plan.mapped.iter().find(|one| one.role == Some(role)).map_or(role.key(), |one| &one.header);
        (columns::role(header, &self.options) == Some(role)).then(|| Cell {
            header: header.into(),
            text,
            role: Some(role),
        })
    }

    /// A member counts as one of our columns only at a depth where that can be meant. Otherwise it is only kept.
    fn member(&mut self, plan: &Plan, depth: usize, key: &Text, text: &Text) -> Cell {
        if self.known.len() > MOST_COLUMNS {
            self.known.clear();
        }
        let (role, is_mapped) = *self.known.entry(key.clone()).or_insert_with(|| {
            (columns::role(key, &self.options), plan.mapped.iter().any(|one| is_same(&one.header, key)))
        });
        let is_meant = match role {
            _ if plan.lists.is_empty() => true,
            _ if is_mapped => false,
            None => true,
            // Further out they are whole records or states, and not a field's values.
            Some(Role::Old | Role::New) => depth == plan.lists.len(),
            Some(role) if OF_CHANGE.contains(&role) => true,
            Some(role) if depth != plan.sample_depth => depth < plan.sample_depth && INHERITED.contains(&role),
            Some(Role::Id) => !plan.has_steps() && !plan.joins_records,
            // In a log these are usually codes for the single write.
            Some(Role::Action | Role::State) => !plan.joins_records || text.starts_with('{'),
            Some(_) => true,
        };
        let header =
            if is_meant { key.clone() } else { format!("source_{}", path::child(&plan.paths[depth], key)).into() };
        Cell { header, text: text.clone(), role: role.filter(|_| is_meant) }
    }
}

/// A plain name that the record lacks may be a key further in.
fn is_sought(one: &Mapped, plan: &Plan, depth: usize, outer: &[Cell]) -> bool {
    let may_lie_here = depth <= plan.sample_depth || one.role.is_none_or(|role| OF_CHANGE.contains(&role));
    one.depth == 0 && one.rest.len() == 1 && may_lie_here && outer.iter().all(|cell| cell.header != one.header)
}
