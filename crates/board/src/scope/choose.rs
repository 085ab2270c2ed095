//! Which runs and samples a view chooses.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use cascadeboard_model::{Exclusion, Filter, Keyword, Page, RunFilter, Tags, UnknownValue, ViewQuery};
use cascadeboard_score::stats::Selection;
use cascadeboard_store::{LinkTarget, RunRow};

use crate::{Benchmark, Board, Error, Result, data::Index};

fn values_of<K: Keyword>(filters: &[(K, String)], wanted: K) -> Vec<&str> {
    filters.iter().filter(|(filter, _)| *filter == wanted).map(|(_, value)| value.as_str()).collect()
}

fn require_known<K: ToString>(
    parameter: &str,
    values: &[&str],
    is_known: impl Fn(&str) -> bool,
    known: impl IntoIterator<Item = K>,
) -> Result<()> {
    match values.iter().find(|value| !is_known(value)) {
        Some(value) => Err(UnknownValue::new(parameter, value, known).into()),
        None => Ok(()),
    }
}

/// Those of `selection` that pass `filters`.
pub fn samples(
    benchmark: &Benchmark,
    index: &Index,
    mut selection: Arc<Selection>,
    filters: &[(Filter, String)],
) -> Result<Arc<Selection>> {
    for &filter in Filter::ALL {
        let values = values_of(filters, filter);
        if values.is_empty() {
            continue;
        }
        values.iter().try_for_each(|value| benchmark.require_filter(filter, value))?;
        selection = if let Some(dimension) = index.dimension(filter) {
            require_known(filter.key(), &values, |value| dimension.code(value).is_some(), &dimension.keys)?;
            let values = BTreeSet::from_iter(values);
            selection.filter(dimension.matcher(|key| values.contains(key.as_str()))).into()
        } else if filter == Filter::Tag {
            with_tags(selection, index, &values)?
        } else {
            // A label goes with its last sample, so an unknown one matches nothing and is no error.
            let labelled =
                values.iter().filter_map(|label| benchmark.labels().get(label)).flat_map(|label| &label.samples);
            let labelled: BTreeSet<_> = labelled.filter_map(|id| index.find(id)).collect();
            selection.filter(|sample| labelled.contains(&sample)).into()
        };
    }
    Ok(selection)
}

/// Those of `selection` that match none of `exclusions`.
pub fn without<'a>(
    benchmark: &Benchmark,
    index: &Index,
    mut selection: Arc<Selection>,
    exclusions: impl IntoIterator<Item = &'a (Exclusion, String)>,
) -> Result<Arc<Selection>> {
    for (exclusion, value) in exclusions {
        let matching = samples(benchmark, index, selection.clone(), &[(exclusion.opposite(), value.clone())])?;
        selection = selection.filter(|sample| !matching.contains(sample)).into();
    }
    Ok(selection)
}

/// Values of one tag are "or", and different tags "and".
fn with_tags(mut selection: Arc<Selection>, index: &Index, wanted: &[&str]) -> Result<Arc<Selection>> {
    let mut by_name: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for text in wanted {
        // A name or a value may itself hold a colon.
        let mut cuts = text.match_indices(':').map(|(at, _)| (&text[..at], &text[at + 1..]));
        let Some((name, value)) =
            cuts.find(|(name, value)| index.tags.get(*name).is_some_and(|tag| tag.has_value(value)))
        else {
            let known =
                index.tags.iter().flat_map(|(name, tag)| tag.values().map(move |value| format!("{name}:{value}")));
            return Err(UnknownValue::new("tag", text, known).into());
        };
        by_name.entry(name).or_default().insert(value);
    }
    for (name, values) in by_name {
        let tagged = index.tags[name].samples_with(|value| values.contains(value.as_str()));
        selection = selection.with_samples(tagged.filter(|&sample| selection.contains(sample)).collect()).into();
    }
    Ok(selection)
}

impl Benchmark {
    /// How many samples the view's exclusions leave out, and how many pass its other filters.
    pub fn excluded(&self, view: &ViewQuery) -> Result<(usize, usize)> {
        let index = self.cache.samples.index()?;
        let filtered = samples(self, index, index.all.clone(), &view.filters)?;
        Ok((filtered.len() - without(self, index, filtered.clone(), &view.exclusions)?.len(), filtered.len()))
    }

    /// The labels that `view` filters by and that nothing has.
    pub fn unused_labels<'v>(&self, view: &'v ViewQuery) -> Vec<&'v str> {
        let mut of_samples = values_of(&view.filters, Filter::Label);
        of_samples.extend(values_of(&view.exclusions, Exclusion::Label));
        of_samples.retain(|wanted| self.labels().get(wanted).is_none_or(|label| label.samples.is_empty()));
        let mut of_runs = values_of(&view.run_filters, RunFilter::Label);
        of_runs.retain(|wanted| self.labels().get(wanted).is_none_or(|label| label.runs.is_empty()));
        [of_samples, of_runs].concat()
    }

    /// The values by which `filter` can pick `run`.
    pub fn run_values(&self, run: &RunRow, filter: RunFilter) -> Vec<String> {
        let tags = |tags: &Tags| tags.iter().map(|(name, value)| format!("{name}:{value}")).collect();
        match filter {
            RunFilter::Method => run.about.method.iter().cloned().collect(),
            RunFilter::Model => run.about.model.iter().cloned().collect(),
            RunFilter::Tag => tags(&run.about.tags),
            RunFilter::Label => {
                let labels = self.labels().iter().filter(|label| label.runs.contains(run.id.as_str()));
                labels.map(|label| label.name.to_string()).collect()
            }
        }
    }
}

/// Whether a link is about runs that it names, so that the deletion of another pinned run changes none of its figures.
fn outlives_other_runs(target: &LinkTarget, view: &ViewQuery) -> bool {
    let names_runs = || {
        target
            .params
            .iter()
            .any(|(key, _)| key == "focus" || (key == "candidate" && target.page != Page::CompareGroups.key()))
    };
    [Page::Diff, Page::Health, Page::Runs].iter().any(|page| page.key() == target.page)
        || (!view.common && (target.page.starts_with("runs/") || names_runs()))
}

impl Board {
    /// The view's own runs, or else the pinned or all unarchived ones that pass its filters.
    pub fn chosen_runs<'b>(&self, benchmark: &'b Benchmark, view: &ViewQuery) -> Result<Vec<&'b RunRow>> {
        let find = |key: &str| {
            benchmark
                .find_run(key)
                .ok_or_else(|| self.deletion(key).unwrap_or_else(|| benchmark.unknown_run(key).into()))
        };
        let mut runs: Vec<&RunRow> = match &view.pin {
            _ if !view.runs.is_empty() => view.runs.iter().map(|key| find(key)).collect::<Result<_>>()?,
            Some(pin) => {
                let (link, owner) = self.link(pin)?;
                if owner.row.id != benchmark.row.id {
                    return Err(Error::invalid(
                        "that link pins the runs of another benchmark",
                        "take `pin` out of the address",
                    ));
                }
                let outlives_others = outlives_other_runs(&link.target, view);
                let runs = link.target.runs.iter().filter(|id| !outlives_others || benchmark.find_run(id).is_some());
                runs.map(|id| find(id)).collect::<Result<_>>()?
            }
            // What was shared stays in view, whatever the team has archived since.
            None => benchmark.runs.iter().filter(|run| !run.archived || self.is_narrowed()).collect(),
        };
        let mut seen = BTreeSet::new();
        runs.retain(|run| seen.insert(&run.id));
        benchmark.filtered(runs, &view.run_filters)
    }
}

impl Benchmark {
    /// Those of `runs` that pass `filters`.
    pub fn filtered<'b>(&self, mut runs: Vec<&'b RunRow>, filters: &[(RunFilter, String)]) -> Result<Vec<&'b RunRow>> {
        for &filter in RunFilter::ALL {
            let mut values = values_of(filters, filter);
            if values.is_empty() {
                continue;
            }
            for value in values.iter_mut().filter(|_| filter == RunFilter::Label) {
                *value = self.labels().get(value).map_or(value, |label| &label.name);
            }
            let known: BTreeSet<_> = self.runs.iter().flat_map(|run| self.run_values(run, filter)).collect();
            require_known(filter.key(), &values, |value| filter == RunFilter::Label || known.contains(value), &known)?;
            let tag_name = |value: &str| {
                value.split_once(':').filter(|_| filter == RunFilter::Tag).map(|(name, _)| name.to_owned())
            };
            runs.retain(|run| {
                let own = self.run_values(run, filter);
                let met =
                    |name| values.iter().any(|value| tag_name(value) == name && own.iter().any(|own| own == value));
                values.iter().all(|value| met(tag_name(value)))
            });
        }
        Ok(runs)
    }
}
