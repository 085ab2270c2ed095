//! Reads what governs some tables: their rules, columns, choices and SLAs, and those that they inherit.

use std::collections::{BTreeMap, BTreeSet};

use cascadeboard_model::{InstanceConfiguration, InstanceRow, count, quoted};

use crate::{Client, Error, Filter, Query, filter::check_name};

/// Keeps a request's address short.
pub const VALUES_A_QUERY: usize = 25;
/// Stands in place of a table in a rule that belongs to none.
pub const GLOBAL: &str = "global";
pub const TABLES: &str = "sys_db_object";

/// One of the instance's tables that hold configuration.
#[derive(Debug, Clone, Copy)]
pub struct ConfigurationTable {
    pub name: &'static str,
    /// The column that names the table which a row is about.
    pub subject: &'static str,
    columns: &'static str,
}

impl ConfigurationTable {
    pub const RULES: Self = Self {
        name: "sys_script",
        subject: "collection",
        columns: "name active when order priority action_insert action_update action_delete action_query \
                  filter_condition condition role_conditions script template advanced abort_action sys_updated_on",
    };
    pub const DICTIONARY: Self = Self {
        name: "sys_dictionary",
        subject: "name",
        columns: "element column_label internal_type max_length reference default_value mandatory read_only choice \
                  dependent calculation virtual audit attributes active",
    };
    pub const CHOICES: Self = Self {
        name: "sys_choice",
        subject: "name",
        columns: "element value label sequence inactive language dependent_value hint synonyms",
    };
    pub const SLAS: Self = Self {
        name: "contract_sla",
        subject: "collection",
        columns: "name active type target duration duration_type schedule schedule_source timezone start_condition \
                  pause_condition resume_condition stop_condition cancel_condition reset_condition when_to_cancel \
                  when_to_resume retroactive set_start_to sys_updated_on",
    };

    pub fn columns(&self) -> Vec<&'static str> {
        self.columns.split_whitespace().collect()
    }
}

/// The configuration of `tables` and of the tables that they extend, with the global rules. Inactive rows are included.
pub fn read_configuration(
    client: &Client,
    tables: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<InstanceConfiguration, Error> {
    let mut reader = Reader { client, warnings: Vec::new() };
    let (mut tables, misnamed): (BTreeSet<String>, _) =
        tables.into_iter().map(|table| table.as_ref().to_owned()).partition(|table| check_name(table).is_ok());
    for name in misnamed {
        reader.warn(format!("{} is not a table's name, so it has no configuration", quoted(&name)));
    }
    let parents = reader.parents(&tables)?;
    tables.extend(parents.values().cloned());
    let with_global = tables.iter().cloned().chain([GLOBAL.into()]).collect();
    let configuration = InstanceConfiguration {
        sys_script: reader.about(ConfigurationTable::RULES, &with_global)?,
        sys_dictionary: reader.about(ConfigurationTable::DICTIONARY, &tables)?,
        sys_choice: reader.about(ConfigurationTable::CHOICES, &tables)?,
        contract_sla: reader.about(ConfigurationTable::SLAS, &tables)?,
        parents,
        warnings: Vec::new(),
    };
    if configuration.sys_script.iter().any(|rule| !rule.contains_key("script")) {
        reader.warn("the user may not read the column script of sys_script, so rules lack their scripts".into());
    }
    Ok(InstanceConfiguration { warnings: reader.warnings, ..configuration })
}

struct Reader<'a> {
    client: &'a Client,
    warnings: Vec<String>,
}

impl Reader<'_> {
    fn about(&mut self, table: ConfigurationTable, subjects: &BTreeSet<String>) -> Result<Vec<InstanceRow>, Error> {
        self.rows(table.name, &table.columns(), table.subject, subjects)
    }

    /// Follows `super_class`, which holds the parent's `sys_id`, one generation at a time.
    fn parents(&mut self, tables: &BTreeSet<String>) -> Result<BTreeMap<String, String>, Error> {
        const COLUMNS: [&str; 2] = ["name", "super_class"];
        let value = |row: &InstanceRow, column: &str| row.get(column).filter(|value| !value.is_empty()).cloned();
        let mut by_id = BTreeMap::new();
        let mut generation = self.rows(TABLES, &COLUMNS, "name", tables)?;
        while !generation.is_empty() {
            let mut wanted: BTreeSet<_> = generation.iter().filter_map(|row| value(row, "super_class")).collect();
            by_id.extend(generation.into_iter().filter_map(|row| Some((value(&row, "sys_id")?.to_lowercase(), row))));
            wanted.retain(|id| !by_id.contains_key(&id.to_lowercase()));
            generation = self.rows(TABLES, &COLUMNS, "sys_id", &wanted)?;
        }
        let described: BTreeSet<_> =
            by_id.values().filter(|row| row.contains_key("super_class")).filter_map(|row| value(row, "name")).collect();
        if let Some(example) = tables.difference(&described).next() {
            let unknown = count(tables.difference(&described).count(), "table");
            self.warn(format!(
                "{TABLES} does not describe {unknown}, such as {example}, so inherited rules may be missing"
            ));
        }
        let parent = |row| value(by_id.get(&value(row, "super_class")?.to_lowercase())?, "name");
        let pairs = by_id.values().filter_map(|row| value(row, "name").zip(parent(row)));
        Ok(pairs.filter(|(_, parent)| check_name(parent).is_ok()).collect())
    }

    /// The rows whose `key` is one of `values`, as far as they may be read.
    fn rows(
        &mut self,
        table: &str,
        columns: &[&str],
        key: &str,
        values: &BTreeSet<String>,
    ) -> Result<Vec<InstanceRow>, Error> {
        let (mut rows, mut hidden) = (Vec::new(), 0);
        for some in Vec::from_iter(values).chunks(VALUES_A_QUERY) {
            match self.client.rows(&Query { table, columns, filter: Filter::default().any_of(key, some) }) {
                Ok(read) => {
                    rows.extend(read.rows);
                    hidden += read.hidden;
                }
                Err(error) if error.concerns_one_table() => {
                    self.warn(format!("the configuration is incomplete: {error}"));
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        if hidden > 0 {
            self.warn(format!("access rules hid {} of {table}", count(hidden, "row")));
        }
        Ok(rows)
    }

    fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}
