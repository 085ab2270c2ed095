//! Configuration shift: the same world with some of its rules changed.

use cascadeboard_model::Text;
use compact_str::{ToCompactString, format_compact};

use crate::{
    draw::Draw,
    user::other_value,
    world::{Dictionary, Field, FieldType, Formula, Rule, World, number},
};

const SWITCHED_OFF_PERCENT: usize = 20;
const EDITED_PERCENT: usize = 30;
const ADDED_PERCENT: usize = 25;

/// Switches off, edits and adds rules. Additions come from `spare`, or failing that are made of the world's own.
pub fn shifted(world: &World, mut spare: Vec<Rule>, draw: &mut Draw) -> World {
    let mut shifted = world.clone();
    let mut active: Vec<&mut Rule> = shifted.rules.iter_mut().filter(|rule| rule.active).collect();
    let [switched_off, edited, added] =
        [SWITCHED_OFF_PERCENT, EDITED_PERCENT, ADDED_PERCENT].map(|percent| (active.len() * percent).div_ceil(100));
    draw.shuffle(&mut active);
    let mut rules = active.into_iter();
    rules.by_ref().take(switched_off).for_each(|rule| rule.active = false);
    rules.filter_map(|rule| edit(rule, &world.dictionary, draw)).take(edited).for_each(drop);
    if spare.is_empty() {
        spare = variations(world, draw);
    }
    draw.shuffle(&mut spare);
    shifted.rules.extend(spare.into_iter().take(added));
    shifted
}

/// Copies of the world's rules, each with one edit.
fn variations(world: &World, draw: &mut Draw) -> Vec<Rule> {
    let taken: Vec<&Text> = world.rules.iter().map(|it| &it.name).chain(world.slas.iter().map(|it| &it.name)).collect();
    let copies = world.rules.iter().map(|rule| Rule { name: format_compact!("{} (added)", rule.name), ..rule.clone() });
    let copies = copies.filter(|rule| rule.active && !taken.contains(&&rule.name));
    copies.filter_map(|mut rule| edit(&mut rule, &world.dictionary, draw).map(|()| rule)).collect()
}

/// Alters one value that the rule tests for or writes. `None` if it has none that can be altered.
fn edit(rule: &mut Rule, dictionary: &Dictionary, draw: &mut Draw) -> Option<()> {
    let mut literals: Vec<(&Field, &mut Formula)> = Vec::new();
    for condition in &mut rule.conditions {
        let mut references = condition.path.references.iter();
        let table = references.try_fold(&rule.table, |table, reference| dictionary.referred(table, reference));
        let field = table.and_then(|table| dictionary.field(table, &condition.path.field));
        literals.extend(field.zip(condition.values.first_mut()));
    }
    for effect in &mut rule.effects {
        let table = effect.table(&rule.table, dictionary).cloned()?;
        let values = effect.values_mut().into_iter().flat_map(|values| values.iter_mut());
        literals.extend(values.filter_map(|(name, formula)| Some((dictionary.field(&table, name)?, formula))));
    }
    literals.retain(|(field, it)| {
        it.as_literal().is_some() && matches!(field.kind, FieldType::Choice | FieldType::Integer)
    });
    let (field, formula) = draw.pick(literals)?;
    let value = match field.kind {
        FieldType::Integer => number(formula.text()).saturating_mul(2).saturating_add(1).to_compact_string(),
        _ => other_value(field, &[formula.text()], draw)?,
    };
    *formula = Formula::literal(&value);
    Some(())
}
