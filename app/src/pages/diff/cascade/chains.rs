//! Which of a run's misses start a chain, and which only follow from another.

use std::collections::HashSet;

use cascadeboard_board::{Status, questions::Case};
use cascadeboard_score::{DiffKind, DiffRow};

use super::tree::Tree;

/// Both hold positions among the diff's rows.
#[derive(Default)]
pub struct Chains {
    /// Missed or wrong, with a cause that is neither, and the cause of a miss.
    pub first_misses: HashSet<usize>,
    /// Missed, with a cause that is missed or wrong.
    consequences: HashSet<usize>,
}

impl Chains {
    pub fn of(tree: &Tree, case: &Case) -> Self {
        // A run that is wrong only about the old value has the state that the next rule starts from.
        let is_amiss = |row: usize| {
            let DiffRow { kind, truth, predicted, .. } = &case.rows[row];
            let [truth, predicted] = [truth, predicted].map(|side| side.as_ref().map(|side| &side.new));
            matches!(kind, DiffKind::Missed | DiffKind::WrongValue) && truth != predicted
        };
        let links = tree.causes.iter().filter(|_| case.status == Status::Answered);
        let broken = links.filter(|&(&row, &cause)| case.rows[row].kind == DiffKind::Missed && is_amiss(cause));
        let (consequences, causes): (HashSet<usize>, HashSet<usize>) = broken.unzip();
        let is_first = |row: &usize| !tree.causes.get(row).is_some_and(|&cause| is_amiss(cause));
        Self { first_misses: causes.into_iter().filter(is_first).collect(), consequences }
    }

    /// Whether every row of `groups`, and of all below them, follows from another miss.
    pub fn only_follow(&self, tree: &Tree, groups: &[usize]) -> bool {
        let follows = |&group: &usize| {
            let group = &tree.groups[group];
            group.rows.iter().all(|row| self.consequences.contains(row)) && self.only_follow(tree, &group.children)
        };
        groups.iter().all(follows)
    }
}
