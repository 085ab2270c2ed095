//! Turns a nested record into rows: one for what is said of each sample, and one for each of its changes.

use cascadeboard_model::{Text, quoted};

use super::{
    Paths,
    cells::{Cell, CellReader, text_of},
    item::Item,
    listing,
    naming::Namer,
    path::Step,
    plan::{OF_CHANGE, Plan},
};
use crate::{
    LocatedError, Options, Warnings,
    error::ParseError,
    scalar,
    side::Side,
    table::{
        columns::{Role, is_same, usual_role},
        spelling::is_nothing,
    },
    table_api,
};

/// A value that is not mapped is kept once if it is longer, so that the rows grow no faster than the record.
const SHORT_VALUE: usize = 256;

pub enum Unnested {
    /// The rows that follow are not those of an earlier sample, even of the same id.
    NextSample,
    /// The whole input cannot be used.
    Refusal(ParseError),
    /// Each cell with its header, and the row's fault if it has one.
    Row(Vec<(Text, Text)>, Option<ParseError>),
}

type Emit<'e> = dyn FnMut(Unnested) -> Result<(), LocatedError> + 'e;

pub struct Unnester {
    plan: Plan,
    options: Options,
    side: Side,
    reader: CellReader,
    namer: Namer,
    /// For each list, whether it has been found anywhere. `None` until it is looked for.
    found: Vec<Option<bool>>,
    pub warnings: Warnings,
}

impl Unnester {
    /// `None` if the mapping has no path.
    pub fn new(options: &Options, side: Side) -> Result<Option<Self>, ParseError> {
        Ok(Plan::of(options)?.map(|plan| Self {
            found: vec![None; plan.lists.len()],
            options: options.clone(),
            reader: CellReader::new(options),
            namer: Namer::default(),
            warnings: Warnings::default(),
            plan,
            side,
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
        let record = Item::of_record(record);
        self.plan.is_one_record = is_only_record && record.own_id(self.plan.way(0)).is_none();
        if let Some(error) = self.cancellation(&record) {
            return emit(Unnested::Refusal(error));
        }
        self.visit(0, &record, &[], emit)
    }

    /// An error beside the rows of the Table API's answer means that some are missing.
    fn cancellation(&self, record: &Item) -> Option<ParseError> {
        let is_export = matches!(self.plan.way(0), [Step::Key(key)] if table_api::LISTS.contains(&key.as_str()));
        if !is_export || self.side != Side::Truth {
            return None;
        }
        let steps = ["error", "message"].map(|key| Step::Key(key.into()));
        let error = record.value(&steps[..1]).ok()?.filter(|error| !scalar::is_falsy(error))?;
        Some(table_api::cut_off(&record.value(&steps).ok().flatten().unwrap_or(error)))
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
        let new_id = self.new_id(depth, &cells, outer);
        let starts_sample = new_id.is_some();
        if let Some(id) = new_id {
            emit(Unnested::NextSample)?;
            // In a run, an id that comes again is a retry.
            if self.side == Side::Truth {
                error = error.or_else(|| self.namer.claim(id).err());
            }
        }
        if depth == self.plan.lists.len() {
            let flaw = self.check_change(depth, item, &cells, outer).err();
            let error = error.or_else(|| self.fail_prediction(flaw?, None, &mut cells));
            return emit(Unnested::Row(row(cells.iter()), error));
        }
        let inner = self.items(depth, item).unwrap_or_else(|flaw| {
            let text = item.value(self.plan.way(depth)).ok().flatten().filter(|_| is_sample);
            let is_answer = depth >= self.plan.sample_depth;
            let fault = if is_answer { self.fail_prediction(flaw, text, &mut cells) } else { Some(flaw) };
            error = error.take().or(fault);
            Vec::new()
        });
        // In a log that is cut by time, a record is nothing but its changes.
        let is_log = self.options.cut_after.is_some() || self.options.actions.is_some();
        let has_own_row = match inner.is_empty() {
            _ if is_log => false,
            true => {
                is_sample || starts_sample || (depth > self.plan.sample_depth && text_of(&cells, Role::Error).is_some())
            }
            false => is_sample && cells.iter().any(|cell| self.places_row(cell)),
        };
        if inner.is_empty() && !has_own_row && !is_log && depth + 1 == self.plan.sample_depth && self.plan.has_steps() {
            self.warnings.add("a trajectory has no steps, and was left out");
        }
        if has_own_row || error.is_some() {
            let is_own = |cell: &&Cell| {
                let is_for_changes = is_of_change(cell) || (self.goes_with_changes(cell) && !inner.is_empty());
                !is_for_changes || self.places_row(cell) || matches!(cell.role, Some(Role::CreatedOn | Role::User))
            };
            emit(Unnested::Row(row(cells.iter().filter(is_own)), error))?;
        }
        if has_own_row {
            cells.retain(|cell| {
                is_of_change(cell)
                    || self.places_row(cell)
                    || self.goes_with_changes(cell)
                    || cell.role == Some(Role::Trial)
            });
        }
        self.visit_each(depth + 1, &inner, cells, emit)
    }

    /// Long cells that are not mapped go to the first item alone.
    fn visit_each(
        &mut self,
        depth: usize,
        items: &[Item],
        mut outer: Vec<Cell>,
        emit: &mut Emit,
    ) -> Result<(), LocatedError> {
        let Some((first, rest)) = items.split_first() else { return Ok(()) };
        self.visit(depth, first, &outer, emit)?;
        let is_mapped = |cell: &Cell| self.plan.mapped.iter().any(|one| one.header == cell.header);
        outer.retain(|cell| cell.role.is_some() || cell.text.len() <= SHORT_VALUE || is_mapped(cell));
        rest.iter().try_for_each(|item| self.visit(depth, item, &outer, emit))
    }

    /// The id of the sample that an item stands for as a whole. Changes that each name their sample do not.
    fn new_id<'c>(&self, depth: usize, cells: &'c [Cell], outer: &[Cell]) -> Option<&'c Text> {
        let is_change =
            depth == self.plan.lists.len() && (depth == 0 || self.plan.maps_changes || has(cells, Role::Field));
        let is_grouped = self.options.grouping_flags().next().is_some();
        text_of(cells, Role::Id).filter(|_| !is_change && !is_grouped && text_of(outer, Role::Id).is_none())
    }

    /// Refuses an item of a list of changes that is not one. With no part of one, it would be read as "no change".
    fn check_change(&self, depth: usize, item: &Item, cells: &[Cell], outer: &[Cell]) -> Result<(), ParseError> {
        let is_placed = |cells: &[Cell]| cells.iter().any(|cell| self.places_row(cell));
        let names_its_sample = is_placed(cells) && !is_placed(outer);
        if !self.plan.maps_changes || depth <= self.plan.sample_depth || names_its_sample {
            return Ok(());
        }
        let is_named = |role| text_of(cells, role).is_some_and(|name| !name.trim().is_empty());
        let is_blank = [Role::Field, Role::Old, Role::New]
            .iter()
            .all(|role| text_of(cells, *role).is_none_or(|text| is_nothing(text)));
        let parts = [
            ("field", is_named(Role::Field) && !is_blank),
            ("table", is_named(Role::Table) || self.options.table.is_some()),
            ("new value", has(cells, Role::New)),
        ];
        let Some((part, _)) = parts.iter().find(|(_, is_there)| !is_there) else { return Ok(()) };
        let (list, item) = (quoted(&self.plan.paths[depth]), quoted(&item.text));
        Err(ParseError::new(
            format!("an item of {list} is {item}, which has no {part}"),
            "check the paths, or mend the record",
        ))
    }

    /// A bad answer is no fault of a run: its `text` is searched as a model's is, or else the prediction is failed.
    /// Returns the `flaw` where that cannot be done.
    fn fail_prediction(&self, flaw: ParseError, text: Option<Text>, cells: &mut Vec<Cell>) -> Option<ParseError> {
        let (role, text) = match text.filter(|_| text_of(cells, Role::Output).is_none()) {
            Some(text) => (Role::Output, text),
            None => (Role::Error, flaw.cause.as_str().into()),
        };
        let cell = self.reader.made_up(&self.plan, role, text).filter(|_| self.side == Side::Prediction);
        let Some(cell) = cell else { return Some(flaw) };
        cells.retain(|own| own.role != cell.role);
        // Their headers stay, to show which columns the file has.
        cells.iter_mut().filter(|own| is_of_change(own)).for_each(|own| own.text.clear());
        cells.push(cell);
        None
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

    /// Where several records may make one sample, what a record says is about its own changes.
    fn goes_with_changes(&self, cell: &Cell) -> bool {
        self.plan.joins_records && cell.role.is_none() && cell.text.len() <= SHORT_VALUE
    }
}

fn has(cells: &[Cell], role: Role) -> bool {
    cells.iter().any(|cell| cell.role == Some(role))
}

fn is_of_change(cell: &Cell) -> bool {
    cell.role.is_some_and(|role| OF_CHANGE.contains(&role))
}

fn row<'c>(cells: impl Iterator<Item = &'c Cell>) -> Vec<(Text, Text)> {
    cells.map(|cell| (cell.header.clone(), cell.text.clone())).collect()
}
