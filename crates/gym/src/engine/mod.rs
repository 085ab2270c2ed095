//! The rule engine: an action goes in, and its audit log comes out.

mod cascade;
mod evaluate;
mod source;
mod trigger;

use cascadeboard_model::{Change, Text, Tier};
use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(crate) use source::{NoRules, RuleSource};

use self::cascade::Cascade;
use crate::{
    Action,
    world::{Dictionary, HiddenFactor, Records, Rule, World},
};

/// How rules of equal `order` are ordered.
#[derive(Clone, Copy)]
enum TieBreak {
    /// In the order listed, which is all that the configuration reveals.
    Listed,
    Hidden(u32),
    Reversed(u32),
}

impl TieBreak {
    fn turn(self, rule: &Rule) -> (i32, u64) {
        let rank = |seed: u32| xxh3_64_with_seed(rule.name.as_bytes(), seed.into());
        let rank = match self {
            Self::Listed => 0,
            Self::Hidden(seed) => rank(seed),
            Self::Reversed(seed) => !rank(seed),
        };
        (rule.order, rank)
    }
}

impl World {
    /// Carries out step `step` of a trajectory on `records`, and gives the audit log with rules, causes and tiers.
    pub fn perform(&self, records: &mut Records, action: &Action, step: u32) -> Vec<Change> {
        self.perform_amid(None, records, action, step)
    }

    /// As [`Self::perform_amid`] in half the time, with no change marked as tier 3.
    pub(crate) fn perform_without_tiers(
        &self,
        factor: Option<&HiddenFactor>,
        records: &mut Records,
        action: &Action,
        step: u32,
    ) -> Vec<Change> {
        self.cascade(TieBreak::Hidden(self.engine_seed), factor, records, action, step)
    }

    fn cascade(
        &self,
        ties: TieBreak,
        factor: Option<&HiddenFactor>,
        records: &mut Records,
        action: &Action,
        step: u32,
    ) -> Vec<Change> {
        let hidden = factor.map(HiddenFactor::rule);
        Cascade::new(&self.dictionary, &mut self.configuration(), records, ties, self.depth_limit, step)
            .run(action, hidden.as_ref())
    }

    /// As [`Self::perform`], and then with the effects of a hidden factor that is present.
    pub(crate) fn perform_amid(
        &self,
        factor: Option<&HiddenFactor>,
        records: &mut Records,
        action: &Action,
        step: u32,
    ) -> Vec<Change> {
        // A change depends on the hidden tie-break exactly if the reverse order would not have made it.
        let otherwise = self.cascade(TieBreak::Reversed(self.engine_seed), factor, &mut records.clone(), action, step);
        let mut log = self.perform_without_tiers(factor, records, action, step);
        if log != otherwise {
            let certain: HashSet<_> = otherwise.iter().map(content).collect();
            for change in &mut log {
                if !certain.contains(&content(change)) {
                    change.tier = Some(Tier::Execution);
                }
            }
        }
        // The hidden factor acts last, so it caused every change from its first onwards. No configuration shows these.
        let first_hidden = factor.and_then(|factor| log.iter().position(|it| it.rule.as_ref() == Some(&factor.name)));
        log.iter_mut().skip(first_hidden.unwrap_or(usize::MAX)).for_each(|change| change.tier = Some(Tier::Execution));
        log
    }
}

/// Without the record, whose id may depend on which of two inserts came first.
fn content(change: &Change) -> [Text; 4] {
    [&change.table, &change.field, &change.old, &change.new].map(Clone::clone)
}

/// What would follow from `action` if `source` had all the rules, and rules of equal order ran as listed.
pub(crate) fn foresee<'w>(
    dictionary: &'w Dictionary,
    source: &mut dyn RuleSource<'w>,
    depth_limit: u32,
    records: &Records,
    action: &Action,
    step: u32,
) -> Vec<Change> {
    let log =
        Cascade::new(dictionary, source, &mut records.clone(), TieBreak::Listed, depth_limit, step).run(action, None);
    log.into_iter().map(without_provenance).collect()
}

/// A change as a plain audit log shows it.
pub(crate) fn without_provenance(change: Change) -> Change {
    Change { tier: None, rule: None, cause: None, ..change }
}
