//! Service-level definitions, which start, pause and stop clock records.

use std::sync::OnceLock;

use cascadeboard_model::Text;
use serde::{Deserialize, Serialize};

use super::{Condition, Dictionary, Effect, Formula, Relation, Rule, Test, When, rule::insert_and_update};

const DEFINITION: &str = "u_definition";
const STAGE: &str = "u_stage";
const MINUTES: &str = "u_minutes";

/// SLA clocks are updated after business rules with a usual `order` have run.
const FIRST_ORDER: i32 = 1000;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sla {
    pub name: Text,
    pub table: Text,
    clock: Relation,
    minutes: u32,
    start: Vec<Condition>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pause: Vec<Condition>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    resume: Vec<Condition>,
    stop: Vec<Condition>,
    #[serde(skip)]
    rules: OnceLock<Vec<Rule>>,
}

impl Sla {
    /// The same behaviour as business rules, all under this definition's name.
    pub fn rules(&self) -> &[Rule] {
        self.rules.get_or_init(|| {
            let moves = [
                (&self.start, self.new_clock()),
                (&self.pause, self.move_clock(&["running"], "paused")),
                (&self.resume, self.move_clock(&["paused"], "running")),
                (&self.stop, self.move_clock(&["running", "paused"], "stopped")),
            ];
            let moves = moves.into_iter().filter(|(conditions, _)| !conditions.is_empty());
            let rules = moves.zip(FIRST_ORDER..).map(|((conditions, effect), order)| Rule {
                name: self.name.clone(),
                table: self.table.clone(),
                when: When::After,
                on: insert_and_update(),
                order,
                active: true,
                conditions: conditions.clone(),
                effects: vec![effect],
            });
            rules.collect()
        })
    }

    fn new_clock(&self) -> Effect {
        let values = [
            (self.clock.field.as_str(), Formula::own_id()),
            (DEFINITION, Formula::literal(&self.name)),
            (STAGE, Formula::literal("running")),
            (MINUTES, Formula::literal(&self.minutes.to_string())),
        ];
        Effect::Insert { table: self.clock.table.clone(), values: values.into_iter().collect() }
    }

    fn move_clock(&self, from: &[&str], to: &str) -> Effect {
        let filter = vec![
            Condition::new(DEFINITION, Test::Is, vec![Formula::literal(&self.name)]),
            Condition::new(STAGE, Test::Is, from.iter().map(|stage| Formula::literal(stage)).collect()),
        ];
        let values = [(STAGE, Formula::literal(to))].into_iter().collect();
        Effect::UpdateChildren { children: self.clock.clone(), filter, values }
    }

    /// Whether any table of clocks refers to `table`. If none does, it can have no definitions.
    pub(crate) fn could_time(table: &str, dictionary: &Dictionary) -> bool {
        dictionary.references_to(table).any(|(relation, _)| dictionary.field(&relation.table, DEFINITION).is_some())
    }
}
