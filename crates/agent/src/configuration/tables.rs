//! Each table's configuration, by the table's name. A name is all that a live instance is ever asked for.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex},
};

use cascadeboard_model::{InstanceConfiguration, InstanceRow, visible};
pub use cascadeboard_servicenow::GLOBAL;
use cascadeboard_servicenow::{Client, ConfigurationTable, Filter, Query, TABLES, VALUES_A_QUERY, read_configuration};

use super::{ConfigurationSource, row};
use crate::{Error, OnNotice, supervisor::lock};

const PULL_AGAIN: &str = "import the folder of `cascadeboard servicenow pull` anew, or give --instance";

/// The rows that are in force for one table, without those that it inherits.
#[derive(Default)]
pub struct Table {
    pub name: String,
    pub rules: Vec<InstanceRow>,
    pub slas: Vec<InstanceRow>,
    pub columns: Vec<InstanceRow>,
    pub choices: Vec<InstanceRow>,
    parent: Option<String>,
    /// Whether the configuration mentions the table at all.
    pub exists: bool,
    /// Whether the instance withheld a part of what was read with it.
    pub is_incomplete: bool,
}

pub struct Tables<'s> {
    live: Option<&'s Client>,
    /// The names in a saved configuration. An instance has too many to go through.
    pub saved: Vec<String>,
    cache: Mutex<Cache>,
    on_notice: OnNotice<'s>,
}

#[derive(Default)]
struct Cache {
    tables: BTreeMap<String, Arc<Table>>,
    /// For words that scripts quote.
    is_table: BTreeMap<String, bool>,
    warnings: BTreeSet<String>,
}

impl<'s> Tables<'s> {
    /// Fails if there are no rules to read, so that no call is paid for in vain.
    pub fn open(source: &'s ConfigurationSource, on_notice: OnNotice<'s>) -> Result<Self, Error> {
        let (live, tables) = match source {
            ConfigurationSource::Saved(json) => {
                let saved: InstanceConfiguration = serde_json::from_str(json.as_str()).map_err(|cause| {
                    Error::settings(format!("the benchmark's saved configuration cannot be read: {cause}"), PULL_AGAIN)
                })?;
                if saved.sys_script.is_empty() && saved.contract_sla.is_empty() {
                    let help = format!("check that the instance's user may read sys_script, and {PULL_AGAIN}");
                    return Err(Error::settings("the benchmark's saved configuration has no rules", help));
                }
                saved
                    .warnings
                    .iter()
                    .for_each(|warning| on_notice(&format!("warning: in the pull, {}", visible(warning))));
                (None, by_table(saved))
            }
            ConfigurationSource::Live(client) => {
                let ConfigurationTable { name: table, subject, .. } = ConfigurationTable::RULES;
                client.rows(&Query { table, columns: &["name"], filter: Filter::default().equals(subject, GLOBAL) })?;
                (Some(&**client), BTreeMap::new())
            }
        };
        let saved = tables.keys().cloned().collect();
        Ok(Self { live, saved, cache: Mutex::new(Cache { tables, ..Cache::default() }), on_notice })
    }

    /// The table, and then those that it extends.
    pub fn lineage(&self, name: &str) -> Result<Vec<Arc<Table>>, Error> {
        let mut lineage = vec![self.get(name)?];
        while let Some(parent) = lineage.last().and_then(|table| table.parent.clone()) {
            if lineage.iter().any(|table| table.name == parent) {
                break;
            }
            lineage.push(self.get(&parent)?);
        }
        Ok(lineage)
    }

    /// The first of some guesses that names a table.
    pub fn first_existing(&self, names: Vec<String>) -> Result<Option<String>, Error> {
        // All at once, and with no warning about the guesses that are wrong.
        let read = self.live.filter(|_| !names.is_empty()).map(|client| read_configuration(client, &names));
        let read = read.transpose()?.map(by_table).unwrap_or_default();
        Ok(names.into_iter().find(|name| read.contains_key(name) || self.saved.contains(name)))
    }

    /// Those of `words` that name a table, as far as that may be known.
    pub fn named_by(&self, mut words: BTreeSet<String>) -> Result<BTreeSet<String>, Error> {
        let Some(client) = self.live else {
            return Ok(words.into_iter().filter(|word| self.saved.contains(word)).collect());
        };
        let is_table = &mut lock(&self.cache).is_table;
        let new: Vec<_> = words.iter().filter(|word| !is_table.contains_key(*word)).collect();
        for some in new.chunks(VALUES_A_QUERY) {
            let filter = Filter::default().any_of("name", some);
            let rows = match client.rows(&Query { table: TABLES, columns: &["name"], filter }) {
                Err(error) if error.concerns_one_table() => Vec::new(),
                read => read?.rows,
            };
            is_table.extend(
                some.iter().map(|word| ((*word).clone(), rows.iter().any(|row| row.get("name") == Some(word)))),
            );
        }
        words.retain(|word| is_table[word]);
        Ok(words)
    }

    fn get(&self, name: &str) -> Result<Arc<Table>, Error> {
        // Held while reading, so that threads do not ask the instance for the same table.
        let mut cache = lock(&self.cache);
        if let Some(client) = self.live.filter(|_| row::is_name(name) && !cache.tables.contains_key(name)) {
            let read = read_configuration(client, [name])?;
            let (warnings, tables) = (read.warnings.clone(), by_table(read));
            for warning in warnings.into_iter().filter(|_| tables.contains_key(name) && name != GLOBAL) {
                if cache.warnings.insert(warning.clone()) {
                    (self.on_notice)(&format!("warning: {warning}"));
                }
            }
            tables.into_iter().for_each(|(name, table)| _ = cache.tables.entry(name).or_insert(table));
        }
        Ok(cache
            .tables
            .entry(name.into())
            .or_insert_with(|| Table { name: name.into(), ..Table::default() }.into())
            .clone())
    }
}

fn by_table(configuration: InstanceConfiguration) -> BTreeMap<String, Arc<Table>> {
    type Part = fn(&mut Table) -> &mut Vec<InstanceRow>;
    let InstanceConfiguration { sys_script, sys_dictionary, sys_choice, contract_sla, parents, warnings } =
        configuration;
    let is_incomplete = !warnings.is_empty();
    let parts: [(_, _, Part); 4] = [
        (sys_script, ConfigurationTable::RULES, |table| &mut table.rules),
        (contract_sla, ConfigurationTable::SLAS, |table| &mut table.slas),
        (sys_dictionary, ConfigurationTable::DICTIONARY, |table| &mut table.columns),
        (sys_choice, ConfigurationTable::CHOICES, |table| &mut table.choices),
    ];
    let mut tables: BTreeMap<String, Table> = BTreeMap::new();
    for (rows, source, part) in parts {
        for row in rows {
            part(tables.entry(row::value(&row, source.subject).into()).or_default()).extend(row::trimmed(row));
        }
    }
    for (name, parent) in parents {
        tables.entry(name).or_default().parent = Some(parent);
    }
    let named =
        |(name, table): (String, Table)| (name.clone(), Table { name, exists: true, is_incomplete, ..table }.into());
    tables.into_iter().map(named).collect()
}
