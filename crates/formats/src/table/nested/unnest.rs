//! Turns a nested record into rows: one for what is said of each sample, and one for each of its changes.

use cascadeboard_model::{Text, quoted};

use super::{
    Paths,
    cells::{Cell, CellReader},
    item::Item,
    listing,
    naming::Namer,
    plan::{OF_CHANGE, Plan},
};
use crate::{
    LocatedError, Options, Warnings,
    error::ParseError,
    table::columns::{Role, is_same, usual_role},
};

/// Where records are joined into samples, a value up to this long is kept with each of the record's changes.
const SHORT_VALUE: usize = 256;

/// Takes a row as (header, cell), and its fault if it has one.
type Emit<'e> = dyn FnMut(Vec<(Text, Text)>, Option<ParseError>) -> Result<(), LocatedError> + 'e;

pub struct Unnester {
    plan: Plan,
    options: Options,
    reader: CellReader,
    namer: Namer,
    /// For each list, whether it has been found anywhere. `None` until it is looked for.
    found: Vec<Option<bool>>,
    pub warnings: Warnings,
}

impl Unnester {
    /// `None` if the mapping has no path.
    pub fn new(options: &Options) -> Result<Option<Self>, ParseError> {
        Ok(Plan::of(options)?.map(|plan| Self {
            found: vec![None; plan.lists.len()],
            options: options.clone(),
            reader: CellReader::new(options),
            namer: Namer::default(),
            warnings: Warnings::default(),
            plan,
        }))
    }

    pub fn looks_into(&self, headers: &[Text]) -> bool {
        super::maps_into(headers.iter().map(Text::as_str), &self.options)
    }

    /// Whether a record is a row as it is, since what looks like paths are its own headers or lead nowhere.
    pub fn is_flat(&self, keys: &[Text]) -> bool {
        let names_a_header =
            self.plan.mapped.iter().any(|one| one.depth > 0 && keys.iter().any(|key| *key == one.header));
        (self.plan.lists.is_empty() || names_a_header) && !self.looks_into(keys)
    }

    /// Refuses a path to a list that no record has, which would otherwise make samples with no changes.
    pub fn check_lists(&self, paths: &Paths) -> Result<(), ParseError> {
        let Some(missing) = self.found.iter().position(|found| *found == Some(false)) else { return Ok(()) };
        let cause =
            format!("--column names {}, which is not a list in any record", quoted(&self.plan.paths[missing + 1]));
        Err(ParseError::new(cause, listing(&paths.beside(std::iter::empty()))))
    }

    pub fn unnest(
        &mut self,
        record: Vec<(Text, Text)>,
        is_only_record: bool,
        emit: &mut Emit,
    ) -> Result<(), LocatedError> {
        self.plan.is_one_record = is_only_record;
        self.visit(0, &Item::of_record(record), &[], emit)
    }

    /// `outer` are the cells that the items around this one pass down.
    fn visit(&mut self, depth: usize, item: &Item, outer: &[Cell], emit: &mut Emit) -> Result<(), LocatedError> {
        let (mut cells, mut error) = self.reader.read(&self.plan, depth, item, outer);
        let is_sample = depth == self.plan.sample_depth;
        if depth + 1 == self.plan.sample_depth && self.plan.has_steps() {
            self.namer.name_trajectory(&self.plan, item, &mut cells, &mut self.warnings);
        }
        if is_sample {
            error = error.or(self.namer.name_sample(&self.plan, item, &mut cells, &mut self.warnings).err());
        }
        if depth == self.plan.lists.len() {
            return emit(row(cells.iter()), error);
        }
        let inner = self.items(depth, item).map_err(|own| error.get_or_insert(own)).unwrap_or_default();
        // In a log that is cut by time, a record is nothing but its changes.
        let is_log = self.options.cut_after.is_some() || self.options.actions.is_some();
        let has_own_row = is_sample && !is_log && (inner.is_empty() || cells.iter().any(|cell| self.places_row(cell)));
        if has_own_row || error.is_some() {
            let is_own = |cell: &&Cell| {
                let is_for_changes = is_of_change(cell) || (self.is_short(cell) && !inner.is_empty());
                !is_for_changes || self.places_row(cell) || matches!(cell.role, Some(Role::CreatedOn | Role::User))
            };
            emit(row(cells.iter().filter(is_own)), error)?;
        }
        if has_own_row {
            cells.retain(|cell| {
                is_of_change(cell) || self.places_row(cell) || self.is_short(cell) || cell.role == Some(Role::Trial)
            });
        }
        inner.iter().try_for_each(|item| self.visit(depth + 1, item, &cells, emit))
    }

    fn items(&mut self, depth: usize, item: &Item) -> Result<Vec<Item>, ParseError> {
        let path = &self.plan.paths[depth + 1];
        let found = self.found[depth].get_or_insert(false);
        let items = item.items(&self.plan.lists[depth], path)?;
        *found |= items.is_some();
        Ok(items.unwrap_or_else(|| {
            self.warnings.add(&format!("there is no list at {}, which was read as empty", quoted(path)));
            Vec::new()
        }))
    }

    /// Whether the cell tells a row's sample.
    fn places_row(&self, cell: &Cell) -> bool {
        match &self.options.group_by {
            Some(name) => is_same(name, &cell.header) || (cell.role.is_some() && cell.role == usual_role(name)),
            None => cell.role == Some(Role::Id),
        }
    }

    fn is_short(&self, cell: &Cell) -> bool {
        self.plan.joins_records && cell.role.is_none() && cell.text.len() <= SHORT_VALUE
    }
}

fn is_of_change(cell: &Cell) -> bool {
    cell.role.is_some_and(|role| OF_CHANGE.contains(&role))
}

fn row<'c>(cells: impl Iterator<Item = &'c Cell>) -> Vec<(Text, Text)> {
    cells.map(|cell| (cell.header.clone(), cell.text.clone())).collect()
}
