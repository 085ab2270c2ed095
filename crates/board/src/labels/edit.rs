//! Puts labels on samples and takes them off, and renames, merges and assigns them.

use std::{collections::BTreeSet, sync::Arc};

use cascadeboard_model::{LabelState, Query, UnknownValue, count, quoted, with_commas};
use cascadeboard_store::{LabelContent, Note};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{LONGEST, folded, id_of, tidied};
use crate::{Benchmark, Board, Error, Result, Urls, ids, notes::LONGEST_AUTHOR, questions::SampleListQuery};

/// Give `samples` or `query`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Labelling {
    pub label: String,
    /// Their ids.
    pub samples: Vec<String>,
    /// The query of a list of samples, without the `?`. It stands for all the list's pages.
    pub query: Option<String>,
    /// Change nothing unless just this many samples are picked.
    pub expected: Option<usize>,
    /// The run in which the cause was found, which later runs are compared with.
    pub run: Option<String>,
    /// Take the label off, also where a note gave it.
    pub remove: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Labelled {
    /// As it is spelled on the benchmark.
    pub label: String,
    /// How many samples were picked.
    pub samples: usize,
    /// How many of them gained the label, or lost it.
    pub changed: usize,
}

/// A key that is left out stays as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LabelEdit {
    /// The label to edit.
    pub label: String,
    pub name: Option<String>,
    /// Allow a `name` that another label has. That one takes this one's samples, and keeps its state and owner.
    pub merge: bool,
    pub state: Option<LabelState>,
    /// Empty for nobody.
    pub owner: Option<String>,
}

fn valid_name(name: &str) -> Result<&str> {
    let name = name.trim();
    if name.is_empty() {
        return Err(Error::invalid("the label has no name", "type one, such as bad truth"));
    }
    // A note's form parts labels at commas.
    if name.contains(',') {
        return Err(Error::invalid("a label cannot have a comma", "add one label at a time"));
    }
    if name.chars().count() > LONGEST || name.chars().any(char::is_control) {
        let help = format!("use up to {LONGEST} characters that can be printed");
        return Err(Error::invalid(format!("a label cannot be named {}", quoted(name)), help));
    }
    Ok(name)
}

/// The note's labels with `new` in place of `old`. `None` if it lacks `old`.
fn replacing(note: &Note, old: &str, new: Option<&str>) -> Option<Vec<String>> {
    let (old, labels) = (folded(old), &note.content.labels);
    let others = labels.iter().filter(|label| folded(label) != old).cloned();
    let replaced: Vec<_> = others.chain(new.map(Into::into)).collect();
    labels.iter().any(|label| folded(label) == old).then(|| tidied(&replaced))
}

impl Board {
    pub fn label_samples(&self, benchmark: &Arc<Benchmark>, request: &Labelling) -> Result<Labelled> {
        let known = benchmark.labels().get(&request.label);
        let name = known.map_or_else(|| valid_name(&request.label), |known| Ok(&known.name))?;
        let picked = self.picked_samples(benchmark, request)?;
        let run = request.run.as_ref().map(|run| self.run(benchmark, run)).transpose()?;
        let had = known.map_or(0, |known| known.samples.intersection(&picked).count());

        let edit = |[content]: [Option<LabelContent>; 1]| {
            // A label that was on nothing starts afresh, with no state or owner.
            let content = content.filter(|content| known.is_some() || !content.samples.is_empty());
            let mut content = content.unwrap_or_else(|| LabelContent { name: name.into(), ..LabelContent::default() });
            if request.remove {
                content.samples.values_mut().for_each(|samples| samples.retain(|sample| !picked.contains(sample)));
            } else {
                let found_in = run.map(|run| run.id.into()).unwrap_or_default();
                content.samples.entry(found_in).or_default().extend(picked.iter().cloned());
            }
            content.samples.retain(|_, samples| !samples.is_empty());
            [Some(content)]
        };
        let relabel = |note: &Note| {
            note.content.sample.as_ref().filter(|sample| request.remove && picked.contains(*sample))?;
            replacing(note, name, None)
        };
        let id = id_of(&benchmark.row.id, name);
        self.change(self.store().edit_labels(&benchmark.row.id, [&id], &ids::now(), edit, relabel))?;
        Ok(Labelled {
            label: name.into(),
            samples: picked.len(),
            changed: if request.remove { had } else { picked.len() - had },
        })
    }

    fn picked_samples(&self, benchmark: &Arc<Benchmark>, request: &Labelling) -> Result<BTreeSet<String>> {
        let picked: BTreeSet<_> = match (&request.query, &request.samples[..]) {
            (None, []) => return Err(Error::invalid("no sample is picked", "tick some, or take the whole list")),
            (Some(_), [_, ..]) => return Err(Error::invalid("both samples and a query are given", "give one of them")),
            (None, ids) => {
                ids.iter().map(|id| benchmark.sample_place(id).map(|_| id.clone())).collect::<Result<_>>()?
            }
            (Some(query), []) => {
                let params = Urls::parse_query(query.trim_start_matches('?').as_bytes());
                // A mistyped filter would otherwise label every sample.
                if let Some(key) = params.keys_besides(&SampleListQuery::keys()).first() {
                    return Err(UnknownValue::new("parameter", key, SampleListQuery::keys()).into());
                }
                let list = self.with_named_pair(benchmark, SampleListQuery::parse(&params)?)?;
                let scope = self.scope_of_list(benchmark, &list)?;
                scope.matching(&list.samples)?.samples().iter().map(|&sample| scope.index.id(sample).into()).collect()
            }
        };
        match request.expected.filter(|expected| *expected != picked.len()) {
            Some(expected) => Err(Error::conflict(
                format!(
                    "the list now has {}, not {}, so nothing was changed",
                    count(picked.len(), "sample"),
                    with_commas(expected)
                ),
                "look at it again",
            )),
            None => Ok(picked),
        }
    }

    /// Returns the name that the label then has.
    pub fn edit_label(&self, benchmark: &Benchmark, edit: &LabelEdit) -> Result<String> {
        let labels = benchmark.labels();
        let label = labels.get(&edit.label).ok_or_else(|| {
            let known = UnknownValue::new("label", &edit.label, labels.iter().map(|label| &label.name));
            Error::not_found(format!("nothing has the label {}", quoted(&edit.label)), known.help())
        })?;
        let asked = edit.name.as_deref().filter(|name| name.trim() != label.name);
        let other = asked.filter(|name| folded(name) != folded(&label.name)).and_then(|name| labels.get(name));
        let name = match (other, asked) {
            (Some(other), _) if !edit.merge => {
                let message = format!("the label {} is already there", quoted(&other.name));
                return Err(Error::conflict(message, "ask to merge the two, or choose another name"));
            }
            (Some(other), _) => &other.name,
            (None, Some(name)) => valid_name(name)?,
            (None, None) => &label.name,
        };
        if edit.owner.as_ref().is_some_and(|owner| owner.chars().count() > LONGEST_AUTHOR) {
            return Err(Error::invalid("the owner's name is too long", "keep it to 100 characters"));
        }

        let renamed = |content: Option<LabelContent>| {
            let content = content.unwrap_or_default();
            let owner = edit.owner.as_deref().unwrap_or(&content.owner).trim().into();
            LabelContent { name: name.into(), state: edit.state.unwrap_or(content.state), owner, ..content }
        };
        let moved = |[from, to]: [Option<LabelContent>; 2]| {
            let mut from = renamed(from);
            let to = to.filter(|to| other.is_some() || !to.samples.is_empty());
            if let Some(to) = to.or(other.map(|_| LabelContent::default())) {
                (from.state, from.owner) = (to.state, if to.owner.is_empty() { from.owner } else { to.owner });
                to.samples.into_iter().for_each(|(run, samples)| from.samples.entry(run).or_default().extend(samples));
            }
            [None, Some(from)]
        };
        let relabel = |note: &Note| replacing(note, &label.name, Some(asked.and(Some(name))?));
        let (id, store) = (&benchmark.row.id, self.store());
        let [from, to] = [&label.name, name].map(|name| id_of(id, name));
        if from == to {
            self.change(store.edit_labels(id, [&from], &label.created, |[content]| [Some(renamed(content))], relabel))?;
        } else {
            self.change(store.edit_labels(id, [&from, &to], &label.created, moved, relabel))?;
        }
        Ok(name.into())
    }
}
