//! In which tables, fields, rules and samples do one run's mistakes lie?

use super::{Mistakes, SampleSet};
use cascadeboard_score::{FailureClass, stats::Selection};
use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Page, Result, RunRef, Scope,
    data::{FieldOutcome, Fields, InventedField, NO_RULE},
    scope::ScoredRun,
};

const LISTED: usize = 25;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Breakdown {
    pub run: RunRef,
    /// How many (sample, table, field) match.
    pub total: usize,
    /// How many samples have one.
    pub samples: usize,
    /// Each list has the commonest 25.
    pub tables: Vec<NamedCount>,
    pub fields: Vec<NamedCount>,
    pub rules: Vec<NamedCount>,
    #[serde(skip)]
    pub sample_set: SampleSet,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct NamedCount {
    /// Of a table, a field or a rule.
    pub name: String,
    /// A field's table.
    pub table: Option<String>,
    pub count: usize,
    #[serde(skip)]
    pub sample_set: SampleSet,
}

/// One triple that matched.
struct Hit {
    sample: u32,
    /// A position among the names of the true fields or, for an invented class, of the invented ones.
    name: u32,
    /// A position among the rules, or [`NO_RULE`].
    rule: u32,
}

impl Mistakes {
    fn accepts_name(&self, table: &str, field: &str) -> bool {
        self.table.as_ref().is_none_or(|wanted| wanted == table)
            && self.field.as_ref().is_none_or(|wanted| wanted == field)
    }

    /// Whether an entry of `fields` meets the part of the question that is about the truth alone.
    fn truth_matcher(&self, fields: &Fields) -> impl Fn(usize) -> bool {
        let names = (0..fields.names.len() as u32).map(|name| fields.name(name));
        let names: Vec<bool> = names.map(|(table, field)| self.accepts_name(table, field)).collect();
        let rule = self.rule.as_deref().map(|rule| fields.rules.get_index_of(rule).map(|rule| rule as u32));
        move |entry| {
            names[fields.entries[entry] as usize] && rule.is_none_or(|rule| rule == Some(fields.origin(entry).rule))
        }
    }
}

impl Scope {
    fn visit_hits(
        &self,
        scored_run: &ScoredRun,
        selection: &Selection,
        wanted: &Mistakes,
        mut visit: impl FnMut(Hit),
    ) -> Result<()> {
        if let Some(class) = wanted.class.filter(|class| class.is_invented()) {
            let invented = self.invented(scored_run)?;
            for &InventedField { sample, name, is_in_new_table } in &invented.entries {
                let (table, field) = &invented.names[name as usize];
                let fits =
                    is_in_new_table == (class == FailureClass::InventedTable) && wanted.accepts_name(table, field);
                if fits && wanted.rule.is_none() && wanted.retrieval.is_none() && selection.contains(sample) {
                    visit(Hit { sample, name, rule: NO_RULE });
                }
            }
            return Ok(());
        }
        let fields = self.fields()?;
        let is_wanted = wanted.truth_matcher(fields);
        let fits: [bool; FieldOutcome::CODES] = std::array::from_fn(|code| {
            wanted.class.is_none_or(|class| FieldOutcome::from_code(code).class() == Some(class))
                && wanted.retrieval.is_none_or(|retrieval| FieldOutcome::from_code(code).retrieval() == Some(retrieval))
        });
        let (outcomes, mut hits) = (&scored_run.scores.outcomes, Vec::new());
        for &sample in selection.samples().iter().filter(|&&sample| scored_run.is_scored(sample)) {
            // Every entry is written, and then written over unless it fits, so that no branch has to be guessed.
            let (entries, mut found) = (fields.range(sample), 0);
            hits.resize(hits.len().max(entries.len()), 0);
            for entry in entries {
                hits[found] = entry;
                found += usize::from(fits[outcomes[entry].code()]);
            }
            for &entry in hits[..found].iter().filter(|&&entry| is_wanted(entry)) {
                visit(Hit { sample, name: fields.entries[entry], rule: fields.origin(entry).rule });
            }
        }
        Ok(())
    }

    pub fn breakdown(&self, run: &str, wanted: &Mistakes) -> Result<Breakdown> {
        self.require(Page::Failures)?;
        self.cached((run, wanted), || self.break_down(self.scored_run(run)?, wanted))
    }

    fn break_down(&self, scored_run: &ScoredRun, wanted: &Mistakes) -> Result<Breakdown> {
        let invented =
            wanted.class.filter(|class| class.is_invented()).map(|_| self.invented(scored_run)).transpose()?;
        let truth = self.fields()?;
        let mut by_name = vec![0; invented.as_ref().map_or(truth.names.len(), |invented| invented.names.len())];
        let mut by_rule = vec![0; truth.rules.len()];
        let (mut total, mut samples, mut last) = (0, 0, None);
        self.visit_hits(scored_run, &self.selection, wanted, |hit| {
            total += 1;
            samples += usize::from(last.replace(hit.sample) != Some(hit.sample));
            by_name[hit.name as usize] += 1;
            by_rule.get_mut(hit.rule as usize).into_iter().for_each(|count| *count += 1);
        })?;

        let (mut tables, mut fields, mut rules) = (Counter::default(), Counter::default(), Counter::default());
        for (name, count) in by_name.into_iter().enumerate() {
            let of_invented = invented.as_ref().map(|invented| (&*invented.names[name].0, &*invented.names[name].1));
            let (table, field) = of_invented.unwrap_or_else(|| truth.name(name as u32));
            tables.add(None, table, count);
            fields.add(Some(table), field, count);
        }
        truth.rules.iter().zip(by_rule).for_each(|(rule, count)| rules.add(None, rule, count));
        let narrowed = |mistakes| SampleSet::of(&scored_run.run).with_mistakes(mistakes);
        let given = |name: &str| Some(name.to_owned());
        Ok(Breakdown {
            run: scored_run.run.clone(),
            total,
            samples,
            tables: tables.commonest(|_, table| narrowed(Mistakes { table: given(table), ..wanted.clone() })),
            fields: fields.commonest(|table, field| {
                narrowed(Mistakes { table: table.and_then(given), field: given(field), ..wanted.clone() })
            }),
            rules: rules.commonest(|_, rule| narrowed(Mistakes { rule: given(rule), ..wanted.clone() })),
            sample_set: narrowed(wanted.clone()),
        })
    }

    /// The samples in which some run has such a mistake.
    pub(super) fn with_mistakes(&self, selection: &Selection, wanted: &Mistakes) -> Result<Selection> {
        self.require(Page::Failures)?;
        if wanted.class.is_none() && wanted.retrieval.is_none() {
            let fields = self.fields()?;
            let is_wanted = wanted.truth_matcher(fields);
            return Ok(selection.filter(|sample| fields.range(sample).any(&is_wanted)));
        }
        // Which fields a run invented has to be read from its predictions, but how many is at hand.
        if let Some(class) = wanted.class.filter(|class| class.is_invented())
            && *wanted == (Mistakes { class: Some(class), ..Mistakes::default() })
        {
            let counts = |scored_run: &ScoredRun, sample| {
                scored_run.scores.invented[usize::from(class == FailureClass::InventedField)].get(sample)
            };
            return Ok(
                selection.filter(|sample| self.scored_runs.iter().any(|scored_run| counts(scored_run, sample) > 0))
            );
        }
        let (mut found, mut rest) = (vec![false; self.index.len()], None);
        for scored_run in &self.scored_runs {
            let unfound = rest.as_ref().unwrap_or(selection);
            self.visit_hits(scored_run, unfound, wanted, |hit| found[hit.sample as usize] = true)?;
            rest = Some(unfound.filter(|sample| !found[sample as usize]));
        }
        Ok(selection.filter(|sample| found[sample as usize]))
    }
}

#[derive(Default)]
struct Counter<'a>(foldhash::HashMap<(Option<&'a str>, &'a str), usize>);

impl<'a> Counter<'a> {
    fn add(&mut self, table: Option<&'a str>, name: &'a str, count: usize) {
        if count > 0 {
            *self.0.entry((table, name)).or_default() += count;
        }
    }

    fn commonest(self, sample_set: impl Fn(Option<&str>, &str) -> SampleSet) -> Vec<NamedCount> {
        let counts = self.0.into_iter().map(|(key, count)| (std::cmp::Reverse(count), key));
        counts
            .k_smallest(LISTED)
            .map(|(count, (table, name))| NamedCount {
                name: name.into(),
                table: table.map(Into::into),
                count: count.0,
                sample_set: sample_set(table, name),
            })
            .collect()
    }
}
