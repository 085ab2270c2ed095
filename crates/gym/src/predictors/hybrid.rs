//! Uses discovery where the rules can be read, and the learner where they cannot.

use cascadeboard_model::Change;

use super::{Learner, discovery::Discovered};
use crate::{
    Action,
    world::{Dictionary, Effect, Rule},
};

/// Where some rules could not be read, adds the learner's changes to fields that no rule read writes to.
pub fn fill_gaps(
    found: Discovered<'_>,
    learner: &Learner,
    world: &str,
    dictionary: &Dictionary,
    action: &Action,
    step: u32,
) -> Vec<Change> {
    let Discovered { mut changes, rules, records, has_gaps } = found;
    if has_gaps {
        let mut guesses = learner.predict(world, dictionary, &action.state(dictionary, &records), action, step);
        guesses.retain(|guess| {
            !changes.iter().any(|change| change.table == guess.table && change.field == guess.field)
                && !rules.iter().any(|rule| updates(rule, guess, dictionary))
        });
        changes.extend(guesses);
    }
    changes
}

/// Inserts do not count: many rules fill the same fields of a new task, so having read one says little of the rest.
fn updates(rule: &Rule, change: &Change, dictionary: &Dictionary) -> bool {
    rule.effects.iter().filter(|effect| !matches!(effect, Effect::Insert { .. })).any(|effect| {
        effect.table(&rule.table, dictionary) == Some(&change.table)
            && effect.values().is_some_and(|values| values.contains_key(&change.field))
    })
}
