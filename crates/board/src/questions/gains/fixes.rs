//! What can be fixed: a table, a field or a rule.

use cascadeboard_model::{Keyword, QueryError, keywords, query::QueryValue, quoted};
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::data::{FieldErrors, Fields, WrongField};

/// A change is traced back through at most this many causes, which keeps a very long chain cheap.
const LONGEST_CHAIN: usize = 64;

keywords! {
    #[derive(Default)]
    pub enum GainsBy {
        #[default]
        Table = "table",
        Field = "field",
        Rule = "rule",
    }
}

/// Written like `table:incident`, `field:incident.state` or `rule:NAME`.
#[derive(Debug, Clone, PartialEq)]
pub struct Fix(pub GainsBy, pub String);

impl QueryValue for Fix {
    fn from_text(key: &str, text: &str) -> Result<Self, QueryError> {
        let malformed = || QueryError::new(format!("{} is not a fix", quoted(text)), "write it like table:incident");
        let (by, name) = text.split_once(':').ok_or_else(malformed)?;
        Ok(Self(GainsBy::parse(key, by)?, name.into()))
    }

    fn to_text(&self) -> String {
        format!("{}:{}", self.0.key(), self.1)
    }
}

/// All the fixes of one kind, numbered.
pub struct Fixes<'a> {
    pub keys: IndexSet<String, RandomState>,
    /// The fix for each name of a field. `None` for rules.
    by_name: Option<Vec<u32>>,
    fields: &'a Fields,
}

impl<'a> Fixes<'a> {
    pub fn new(by: GainsBy, fields: &'a Fields, errors: &FieldErrors) -> Self {
        if by == GainsBy::Rule {
            return Self { keys: fields.rules.iter().map(ToString::to_string).collect(), by_name: None, fields };
        }
        let known = (0..fields.names.len() as u32).map(|name| fields.name(name));
        let names = known.chain(errors.unknown_names.values().map(|(table, field)| (&**table, &**field)));
        let key =
            |(table, field): (&str, &str)| if by == GainsBy::Table { table.into() } else { format!("{table}.{field}") };
        let mut keys = IndexSet::default();
        let by_name = Some(names.map(|name| keys.insert_full(key(name)).0 as u32).collect());
        Self { keys, by_name, fields }
    }

    /// Adds those that put `wrong` right. No rule wrote an invented field.
    pub fn of(&self, wrong: &WrongField, found: &mut Vec<u32>) {
        match (&self.by_name, wrong.entry) {
            (Some(by_name), _) => found.push(by_name[wrong.name as usize]),
            (None, Some(entry)) => found.extend(self.fields.writers(entry as usize)),
            (None, None) => {}
        }
    }

    /// Adds the rules that wrote `wrong`, or a field that led to it.
    pub fn upstream_of(&self, sample: u32, wrong: &WrongField, found: &mut Vec<u32>) {
        let entry = wrong.entry.map(|entry| entry as usize);
        let chain = std::iter::successors(entry, |&entry| self.fields.cause(sample, entry));
        found.extend(chain.take(LONGEST_CHAIN + 1).flat_map(|entry| self.fields.writers(entry)));
    }
}
