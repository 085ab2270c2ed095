//! What `prompted-rules` and `discovery-agent` add to the questions of an imported benchmark.

use std::{collections::HashMap, sync::Arc};

use cascadeboard_model::{Json, Sample, Text, count, with_commas};

use super::Question;
use crate::{
    Error, Method, OnNotice, Settings,
    configuration::{ConfigurationQueries, ConfigurationSource, RuleSelection, Tables, Target, select_rules},
};

/// The key under which a prediction says how many rules its prompt had no room for.
const LEFT_OUT: &str = "rules_left_out";

pub enum Configured<'s> {
    /// By the sample's id.
    Rules(HashMap<&'s Text, Arc<RuleSelection>>),
    Queries {
        tables: Arc<Tables<'s>>,
        budget: usize,
    },
}

impl<'s> Configured<'s> {
    /// Chooses the rules for all of `samples` now, so that the user hears of any cut before a call is paid for.
    pub fn new(
        source: &'s ConfigurationSource,
        samples: &[&'s Sample],
        settings: &Settings,
        on_notice: OnNotice<'s>,
    ) -> Result<Self, Error> {
        let tables = Tables::open(source, on_notice)?;
        if settings.method == Method::DiscoveryAgent {
            return Ok(Self::Queries { tables: tables.into(), budget: settings.budget });
        }
        let (mut table_of, mut selection_of, mut selections) = (HashMap::new(), HashMap::new(), HashMap::new());
        let mut without_table = 0;
        for sample in samples {
            let target = Target::of(sample.action.as_ref());
            let table =
                cached(&mut table_of, &target.table_guesses, || tables.first_existing(target.table_guesses.clone()))?;
            let select = || select_rules(&tables, table.as_deref(), &target, settings.rules_size).map(Arc::new);
            selections.insert(&sample.id, cached(&mut selection_of, &target, select)?);
            without_table += usize::from(table.is_none());
        }
        report(&Vec::from_iter(selections.values()), without_table, settings, on_notice)?;
        Ok(Self::Rules(selections))
    }

    pub fn add_to(&self, question: &mut Question<'s>, id: &Text) {
        match self {
            Self::Rules(selections) => {
                let RuleSelection { rules, dictionary } = &*selections[id];
                question.values.insert("rules", rules.text());
                question.values.extend((!dictionary.is_empty()).then(|| ("dictionary", dictionary.text())));
                if rules.left_out > 0 {
                    question.values.insert("left_out", rules.left_out.to_string());
                    question.extra.insert(LEFT_OUT.into(), Json::of(&rules.left_out));
                }
            }
            Self::Queries { tables, budget } => {
                question.values.insert("budget", budget.to_string());
                question.instance = Some(Box::new(ConfigurationQueries::new(tables.clone(), *budget)));
            }
        }
    }
}

fn cached<K: Clone + Eq + std::hash::Hash, V: Clone>(
    cache: &mut HashMap<K, V>,
    key: &K,
    make: impl FnOnce() -> Result<V, Error>,
) -> Result<V, Error> {
    if !cache.contains_key(key) {
        cache.insert(key.clone(), make()?);
    }
    Ok(cache[key].clone())
}

fn report(
    selections: &[&Arc<RuleSelection>],
    without_table: usize,
    settings: &Settings,
    on_notice: OnNotice,
) -> Result<(), Error> {
    let (size, all) = (with_commas(settings.rules_size), count(selections.len(), "sample"));
    let cuts: Vec<_> = selections.iter().map(|it| it.rules.left_out).filter(|left_out| *left_out > 0).collect();
    if selections.iter().all(|selection| selection.rules.is_empty()) {
        return Err(if cuts.is_empty() {
            let help =
                "give the actions a parameter \"table\", or use discovery-agent, which looks for the rules itself";
            Error::settings("no active rule was found for the table of any action", help)
        } else {
            Error::settings(format!("no rule fits in {size} characters"), "raise --rules-size")
        });
    }
    on_notice(&format!(
        "Each prompt has the rules of its action's table and of the tables that those write to, in at most {size} characters."
    ));
    if let Some(most) = cuts.iter().max() {
        on_notice(&format!(
            "warning: for {} of {all}, up to {} that may apply did not fit, and were left out; raise --rules-size to show more",
            with_commas(cuts.len()),
            count(*most, "rule")
        ));
    }
    if without_table > 0 {
        on_notice(&format!(
            "warning: for {} of {all}, the action names no table that the configuration has, so the rules shown may not apply",
            with_commas(without_table)
        ));
    }
    Ok(())
}
