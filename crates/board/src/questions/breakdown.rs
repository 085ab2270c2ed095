//! In which tables, fields, rules and samples do one run's mistakes lie?

use std::cmp::Reverse;

use cascadeboard_score::{FailureClass, stats::Selection};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Mistakes, SampleSet, Seen};
use crate::{
    Page, Result, RunRef, Scope,
    data::{FieldOutcome, Fields, InventedField, NO_RULE},
    scope::ScoredRun,
};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Breakdown {
    pub run: RunRef,
    /// How many (sample, table, field) match.
    pub total: usize,
    /// How many samples have one.
    pub samples: usize,
    /// Each list has the commonest first.
    pub tables: Vec<NamedCount>,
    pub fields: Vec<NamedCount>,
    pub rules: Vec<NamedCount>,
    /// How long the lists are when they are whole.
    pub totals: BreakdownTotals,
    #[serde(skip)]
    pub sample_set: SampleSet,
}

impl Breakdown {
    /// The length of its lists, unless all is asked for.
    pub const LISTED: usize = 25;
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
pub struct BreakdownTotals {
    pub tables: usize,
    pub fields: usize,
    pub rules: usize,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct NamedCount {
    /// Of a table, a field or a rule.
    pub name: String,
    /// A field's table.
    pub table: Option<String>,
    /// Of (sample, table, field).
    pub count: usize,
    /// How many samples those are in.
    pub samples: usize,
    #[serde(skip)]
    pub sample_set: SampleSet,
}

/// One triple that matched.
pub(super) struct Hit {
    pub sample: u32,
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
    pub(super) fn visit_hits(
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
        let (outcomes, mut hits) = (&scored_run.scores.fields().outcomes, Vec::new());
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

    /// Each list has at most `listed` items.
    pub fn breakdown(&self, run: &str, wanted: &Mistakes, listed: usize) -> Result<Breakdown> {
        self.require(Page::Failures)?;
        self.cached((run, wanted, listed), || self.break_down(self.scored_run(run)?, wanted, listed))
    }

    fn break_down(&self, scored_run: &ScoredRun, wanted: &Mistakes, listed: usize) -> Result<Breakdown> {
        let invented =
            wanted.class.filter(|class| class.is_invented()).map(|_| self.invented(scored_run)).transpose()?;
        let truth = self.fields()?;
        let names: Vec<(&str, &str)> = match &invented {
            Some(invented) => invented.names.values().map(|(table, field)| (&**table, &**field)).collect(),
            None => (0..truth.names.len() as u32).map(|name| truth.name(name)).collect(),
        };
        let mut table_names = IndexSet::<_, RandomState>::default();
        let table_of: Vec<_> = names.iter().map(|(table, _)| table_names.insert_full(*table).0).collect();
        let [mut tables, mut fields, mut rules] =
            [table_names.len(), names.len(), truth.rules.len()].map(|length| vec![Tally::default(); length]);
        let mut all = Tally::default();
        self.visit_hits(scored_run, &self.selection, wanted, |Hit { sample, name, rule }| {
            let name = name as usize;
            let tallies = [&mut all, &mut tables[table_of[name]], &mut fields[name]];
            tallies.into_iter().chain(rules.get_mut(rule as usize)).for_each(|tally| tally.add(sample));
        })?;

        let narrowed = |mistakes| SampleSet::of(&scored_run.run).with_mistakes(mistakes);
        let given = |name: &str| Some(name.to_owned());
        let occurring = |tallies: &[Tally]| tallies.iter().filter(|tally| tally.count > 0).count();
        Ok(Breakdown {
            run: scored_run.run.clone(),
            total: all.count,
            samples: all.samples,
            totals: BreakdownTotals {
                tables: occurring(&tables),
                fields: occurring(&fields),
                rules: occurring(&rules),
            },
            tables: commonest(table_names.iter().map(|table| (None, *table)), &tables, listed, |_, table| {
                narrowed(Mistakes { table: given(table), ..wanted.clone() })
            }),
            fields: commonest(
                names.iter().map(|&(table, field)| (Some(table), field)),
                &fields,
                listed,
                |table, field| {
                    narrowed(Mistakes { table: table.and_then(given), field: given(field), ..wanted.clone() })
                },
            ),
            rules: commonest(truth.rules.iter().map(|rule| (None, &**rule)), &rules, listed, |_, rule| {
                narrowed(Mistakes { rule: given(rule), ..wanted.clone() })
            }),
            sample_set: narrowed(wanted.clone()),
        })
    }

    /// The samples with a true field that `wanted` picks, and that the runs together have `seen` so.
    pub(super) fn with_field_seen(&self, selection: &Selection, wanted: &Mistakes, seen: Seen) -> Result<Selection> {
        self.require(Page::Failures)?;
        let fields = self.fields()?;
        let (is_wanted, seen_by_any) = (wanted.truth_matcher(fields), self.seen_by_any(fields));
        let is_seen = |entry: usize| {
            let bits = seen_by_any[entry];
            match seen {
                Seen::Answered => bits != 0,
                Seen::Missed => bits == FieldOutcome::ONLY_MISSED,
            }
        };
        Ok(selection.filter(|sample| fields.range(sample).any(|entry| is_wanted(entry) && is_seen(entry))))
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
        if wanted.names_an_invention() {
            let mut found = vec![false; self.index.len()];
            for scored_run in &self.scored_runs {
                self.samples_inventing(scored_run, wanted)?.iter().for_each(|&sample| found[sample as usize] = true);
            }
            return Ok(selection.filter(|sample| found[sample as usize]));
        }
        if let Some(class) = wanted.class.filter(|class| class.is_invented()) {
            let counts = |scored_run: &ScoredRun, sample| {
                scored_run.scores.fields().invented[usize::from(class == FailureClass::InventedField)].get(sample)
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

/// Hits must be added in the order of their samples.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: usize,
    samples: usize,
    last: Option<u32>,
}

impl Tally {
    fn add(&mut self, sample: u32) {
        self.count += 1;
        self.samples += usize::from(self.last.replace(sample) != Some(sample));
    }
}

/// `names` has each tally's table, if it is a field's, and its name.
fn commonest<'a>(
    names: impl Iterator<Item = (Option<&'a str>, &'a str)>,
    tallies: &[Tally],
    listed: usize,
    sample_set: impl Fn(Option<&str>, &str) -> SampleSet,
) -> Vec<NamedCount> {
    let occurring = names.zip(tallies).filter(|(_, tally)| tally.count > 0);
    let first = occurring.k_smallest_by_key(listed.min(tallies.len()), |&(name, tally)| (Reverse(tally.count), name));
    let named = |((table, name), tally): ((Option<&str>, &str), &Tally)| NamedCount {
        name: name.into(),
        table: table.map(Into::into),
        count: tally.count,
        samples: tally.samples,
        sample_set: sample_set(table, name),
    };
    first.map(named).collect()
}
