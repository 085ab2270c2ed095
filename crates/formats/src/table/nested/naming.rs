//! Ids for the trajectories and samples of a nested file, where the mapping gives none.

use std::collections::HashSet;

use cascadeboard_model::{Keyword, Text, quoted};

use super::{
    cells::{Cell, text_of},
    item::Item,
    plan::Plan,
};
use crate::{Skipping, Warnings, error::ParseError, table::columns::Role};

const BY_POSITION: &str =
    "a sample or a trajectory has no id and was named by its position, so runs must keep the same order";

#[derive(Default)]
pub struct Namer {
    trajectories: usize,
    samples: usize,
    seen: HashSet<Text>,
}

impl Namer {
    pub fn name_trajectory(&mut self, plan: &Plan, item: &Item, cells: &mut Vec<Cell>, warnings: &mut Warnings) {
        self.trajectories += 1;
        if text_of(cells, Role::Trajectory).is_none() && !plan.maps(Role::Trajectory) {
            let id = item.own_id(plan.way(plan.sample_depth - 1));
            set(cells, Role::Trajectory, id.unwrap_or_else(|| unnamed(item, self.trajectories, warnings)));
        }
    }

    pub fn name_sample(
        &mut self,
        plan: &Plan,
        item: &Item,
        cells: &mut Vec<Cell>,
        warnings: &mut Warnings,
    ) -> Result<(), ParseError> {
        self.samples += 1;
        if plan.has_steps() && text_of(cells, Role::Step).is_none() && !plan.maps(Role::Step) {
            set(cells, Role::Step, item.position.clone());
        }
        if plan.joins_records || plan.lists.is_empty() {
            return Ok(());
        }
        let id = match (text_of(cells, Role::Id), text_of(cells, Role::Trajectory).zip(text_of(cells, Role::Step))) {
            (Some(_), _) => return Ok(()),
            (None, Some((trajectory, step))) => format!("{trajectory}/{step}").into(),
            (None, None) if plan.has_steps() => {
                return Err(ParseError::new("a step has no trajectory or no number", "check the paths of both"));
            }
            (None, None) if plan.is_one_record && plan.sample_depth == 0 => {
                let help = "name the sample's id with --column id=HEADER, or pass --cut-after 5s";
                return Err(ParseError::new("nothing says which changes belong to one sample", help));
            }
            (None, None) => unnamed(item, self.samples, warnings),
        };
        set(cells, Role::Id, id);
        Ok(())
    }

    /// Refuses a benchmark's second sample of this id, whose changes would otherwise be added to the first's.
    pub fn claim(&mut self, id: &Text) -> Result<(), ParseError> {
        if self.seen.insert(id.clone()) {
            return Ok(());
        }
        let help = "give each an id of its own, or join them with --group-by";
        let error = ParseError::new(format!("the sample {} is there twice", quoted(id)), help);
        Err(error.with_skipping(Skipping::Harmful))
    }
}

/// An item's key, or else its `number` in the whole input.
fn unnamed(item: &Item, number: usize, warnings: &mut Warnings) -> Text {
    if item.is_keyed {
        return item.position.clone();
    }
    warnings.add(BY_POSITION);
    number.to_string().into()
}

fn set(cells: &mut Vec<Cell>, role: Role, text: Text) {
    match cells.iter_mut().find(|cell| cell.role == Some(role)) {
        Some(cell) => cell.text = text,
        None => cells.push(Cell { header: role.key().into(), text, role: Some(role) }),
    }
}
