//! The policies of the constraint task. Policy N, from 0, is the one that the folder `constraint<N+1>` names.

use std::collections::BTreeMap;

use cascadeboard_model::{Answer, Json, Violation};

use crate::KnownBenchmark;

/// Among a benchmark's unknown keys: an object with each policy's name under its number.
pub const KEY: &str = "policies";

#[derive(Default, serde::Serialize)]
pub struct Policies(BTreeMap<u32, String>);

impl Policies {
    /// The number of the policy that a case's folder names.
    pub fn number_of(case: &str) -> Option<u32> {
        case.strip_prefix("constraint")?.parse::<u32>().ok()?.checked_sub(1)
    }

    /// Those that the benchmark lists, else the one policy that each of its `constraintN` breaks.
    pub fn of(benchmark: &dyn KnownBenchmark) -> Self {
        let broken = |id: &str| {
            let Answer::Violations(violations) = benchmark.truth(id)? else { return None };
            let policy = &violations.first()?.policy;
            let is_only = violations.iter().all(|violation| violation.policy == *policy);
            Some((Self::number_of(id)?, policy.clone())).filter(|_| is_only)
        };
        let listed = benchmark.about().extra.get(KEY).and_then(Json::members).into_iter().flatten();
        let listed = listed.filter_map(|(number, name)| Some((number.parse().ok()?, name.text())));
        benchmark.ids().into_iter().filter_map(broken).chain(listed).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn name(&self, number: &str) -> Option<&String> {
        self.0.get(&number.parse().ok()?)
    }

    /// A number that is no policy's is kept.
    pub fn named(&self, violations: Vec<Violation>) -> Vec<Violation> {
        let named = |it: Violation| Violation { policy: self.name(&it.policy).cloned().unwrap_or(it.policy), ..it };
        violations.into_iter().map(named).collect()
    }
}

impl FromIterator<(u32, String)> for Policies {
    fn from_iter<I: IntoIterator<Item = (u32, String)>>(numbered: I) -> Self {
        Self(numbered.into_iter().map(|(number, name)| (number, name.trim().into())).collect())
    }
}
