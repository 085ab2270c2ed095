//! Groups a table's rows by sample.

use std::{collections::BTreeMap, sync::Arc};

use cascadeboard_model::{Keyword, Text, with_commas};
use indexmap::IndexMap;

use super::{
    columns::{self, Column, OF_PREDICTION, OF_SAMPLE, Role},
    format::TableFormat,
    grouping::{Grouping, Member},
    nested::Paths,
    origin::{Numbering, Origin},
    record::{Group, Table},
    requirements,
    row::Row,
    spool::Spool,
    users::IgnoredUsers,
};
use crate::{
    AnswerSpec, Columns, Format, LocatedError, Options, Place, Reading, Skipping, Warnings,
    batching::{RawRecord, in_batches},
    error::ParseError,
    limits,
    side::{Side, probably_wrong_side},
    source::{Meter, Source, no_scratch},
};

pub const MOST_COLUMNS: usize = 16_384;
/// Bad rows are held in memory, and a file with so many is probably not such a table at all.
const MOST_BAD_ROWS: usize = 100_000;
const EXPORT_ROWS: usize = 10_000;

pub struct Collector<'o> {
    pub options: &'o Options,
    pub warnings: Warnings,
    pub has_semicolons: bool,
    /// What the first rows hold, to offer for a mapping.
    pub paths: Paths,
    side: Side,
    meter: Meter,
    /// What messages call the file that is being read.
    label: Arc<str>,
    format: TableFormat,
    rows: usize,
    rows_in_file: usize,
    sheets: Vec<Numbering>,
    columns: IndexMap<String, Column>,
    /// Whether the required columns have been found.
    checked: bool,
    is_audit: bool,
    grouping: Grouping<'o>,
    ignored: IgnoredUsers<'o>,
    spool: Spool,
    /// The first error of each group that has one.
    bad_groups: BTreeMap<usize, (Origin, ParseError)>,
    /// Bad rows whose group cannot be told.
    strays: Vec<(Origin, ParseError)>,
    filed: bool,
}

impl<'o> Collector<'o> {
    pub fn new(label: Arc<str>, meter: &Meter, options: &'o Options, side: Side) -> Result<Self, LocatedError> {
        let place = || Place::File(label.clone());
        requirements::check_options(options, side).map_err(|error| error.at(place()))?;
        Ok(Self {
            options,
            warnings: Warnings::default(),
            has_semicolons: false,
            side,
            meter: meter.clone(),
            format: TableFormat::Delimited,
            rows: 0,
            rows_in_file: 0,
            sheets: Vec::new(),
            columns: IndexMap::new(),
            checked: false,
            is_audit: options.format == Some(Format::ServiceNow),
            grouping: Grouping::new(options, side, meter)?,
            ignored: IgnoredUsers::new(&options.ignored_users),
            paths: Paths::default(),
            spool: Spool::new().map_err(|error| no_scratch(&error).at(place()))?,
            bad_groups: BTreeMap::new(),
            strays: Vec::new(),
            filed: false,
            label,
        })
    }

    pub fn start_file(&mut self, file: &Source, format: TableFormat) {
        (self.label, self.format, self.rows_in_file) = (file.label.clone(), format, 0);
        let numbering = if matches!(format, TableFormat::Json(_)) { Numbering::Rows } else { Numbering::Lines };
        self.sheets.push(numbering(file.label.clone()));
    }

    pub fn start_sheet(&mut self, name: &str) {
        self.sheets.push(Numbering::Sheet(self.label.clone(), name.into()));
    }

    pub fn end_file(&mut self) -> Result<(), LocatedError> {
        if !self.checked && !self.columns.is_empty() {
            self.check_enough(&self.all_columns())?;
        }
        if self.is_audit && self.rows_in_file == EXPORT_ROWS {
            let rows = with_commas(EXPORT_ROWS);
            self.warnings.add(&format!(
                "an export has exactly {rows} rows, where ServiceNow stops by default: rows may be missing"
            ));
        }
        Ok(())
    }

    fn origin(&self, number: u64) -> Origin {
        Origin { sheet: self.sheets.len().saturating_sub(1) as u32, number }
    }

    pub fn place(&self, number: u64) -> Place {
        self.origin(number).place(&self.sheets)
    }

    fn all_columns(&self) -> Vec<u32> {
        (0..self.columns.len() as u32).collect()
    }

    fn listed(&self, layout: &[u32]) -> Vec<&Column> {
        layout.iter().map(|&column| &self.columns[column as usize]).collect()
    }

    fn unmapped(&self, error: ParseError, layout: &[u32]) -> LocatedError {
        LocatedError { headers: self.offered(layout), ..error.at(Place::File(self.label.clone())) }
    }

    /// The headers and paths that a mapping can name.
    fn offered(&self, layout: &[u32]) -> Vec<String> {
        let headers = self.listed(layout).into_iter().map(|column| column.header.clone());
        self.paths.beside(headers.filter(|header| !header.is_empty()))
    }

    /// The refusal of a mapping that does not fit the file.
    pub fn refusal(&self, error: ParseError) -> LocatedError {
        self.unmapped(error, &self.all_columns())
    }

    /// The column of each header, for the rows that have them.
    pub fn layout(&mut self, headers: &[impl AsRef<str>]) -> Result<Vec<u32>, LocatedError> {
        let mut layout = Vec::new();
        for header in headers.iter().map(|header| header.as_ref().trim()) {
            let entry = self.columns.entry(header.into());
            layout.push(entry.index() as u32);
            entry.or_insert_with(|| Column::new(header, self.options));
            if self.columns.len() > MOST_COLUMNS || header.len() > 1024 {
                let cause = format!(
                    "there are more than {} columns, or a header is over 1 KiB long",
                    with_commas(MOST_COLUMNS)
                );
                return Err(ParseError::new(cause, "check that this is a table with one change a row")
                    .at(Place::File(self.label.clone())));
            }
        }
        requirements::check_distinct(&self.listed(&layout)).map_err(|error| self.unmapped(error, &layout))?;
        if self.listed(&layout).iter().any(|column| column.role == Some(Role::Field)) {
            self.grouping.rows_are_whole = false;
        }
        let is_named = |name| headers.iter().any(|header| columns::is_same(header.as_ref(), name));
        let is_dated = is_named("sys_created_on") || is_named("created");
        let is_audit = is_named("tablename") && is_named("fieldname") && (self.side == Side::Truth || is_dated);
        self.is_audit |= is_audit && self.options.format.is_none();
        Ok(layout)
    }

    pub fn check_enough(&mut self, layout: &[u32]) -> Result<(), LocatedError> {
        let columns = self.listed(layout);
        let task = columns::task(&columns, self.options, self.side);
        let roles = || columns.iter().filter_map(|column| column.role);
        // A nested run's steps are placed as its benchmark's are.
        let places_steps = |role| self.paths.are_mapped && matches!(role, Role::Trajectory | Role::Step);
        let of_sample =
            roles().any(|role| OF_SAMPLE.contains(&role) && role != columns::answer_role(task) && !places_steps(role));
        let is_predicted =
            |role| OF_PREDICTION.contains(&role) || (!task.has_truth() && role == columns::answer_role(task));
        // In the label task, a sample's `output` may be the text to classify.
        let is_judged = |role| task.answers_with_class() && matches!(role, Role::Output | Role::Error);
        let is_other_side = match self.side {
            Side::Truth => roles().any(|role| is_predicted(role) && !is_judged(role)),
            Side::Prediction => self.is_audit || (of_sample && !roles().any(is_predicted)),
        };
        if is_other_side && self.options.format.is_none() {
            return Err(probably_wrong_side(self.side).at(Place::File(self.label.clone())));
        }
        requirements::check_enough(&columns, &self.offered(layout), self.options, self.side)
            .map_err(|error| self.unmapped(error, layout))?;
        self.checked = true;
        Ok(())
    }

    pub fn role(&self, column: u32) -> Option<Role> {
        self.columns[column as usize].role
    }

    /// Later rows go to samples of their own, even those with an earlier sample's id.
    pub fn close_samples(&mut self) {
        self.grouping.close_samples();
    }

    /// A bad row that belongs to no sample.
    pub fn stray(&mut self, number: u64, error: ParseError) -> Result<(), LocatedError> {
        // Without it some sample is short. Where time cuts the log, one may be split, or left with a false "no change".
        let skipping = if self.grouping.goes_by_time() { Skipping::Refused } else { Skipping::Harmful };
        self.strays.push((self.origin(number), error.with_skipping(skipping)));
        self.check_bad_rows()
    }

    fn check_bad_rows(&self) -> Result<(), LocatedError> {
        let first = self
            .bad_groups
            .values()
            .chain(&self.strays)
            .next()
            .filter(|_| self.bad_groups.len() + self.strays.len() > MOST_BAD_ROWS);
        first.map_or(Ok(()), |(origin, error)| {
            let many = format!("more than {} rows cannot be read, such as this one", with_commas(MOST_BAD_ROWS));
            Err(error.clone().within(many).at(origin.place(&self.sheets)))
        })
    }

    /// Adds a row to its group. A row with an `error` fails its whole sample, which would be scored wrongly without it.
    pub fn row(
        &mut self,
        number: u64,
        layout: &[u32],
        cells: &[Text],
        error: Option<ParseError>,
    ) -> Result<(), LocatedError> {
        self.rows += 1;
        self.rows_in_file += 1;
        // Objects have no header, so their columns are judged once some have been seen.
        if !self.checked && self.rows_in_file == 1000 && !self.paths.are_mapped {
            self.check_enough(&self.all_columns())?;
        }
        let is_guarded =
            self.is_audit && matches!(self.format, TableFormat::Delimited | TableFormat::Xlsx | TableFormat::Xls);
        let is_json = matches!(self.format, TableFormat::Json(_)) || self.paths.are_mapped;
        let row = Row { columns: &self.columns, layout, cells, is_guarded, is_json };
        if error.is_none() && self.ignored.leaves_out(|| row.user()) {
            return Ok(());
        }
        let group = match self.grouping.group_of(row, &mut self.warnings) {
            Ok(Some(group)) => group,
            Ok(None) => return error.map_or(Ok(()), |error| self.stray(number, error)),
            // Skipping a row that has no time would leave some sample short, with no way to tell which.
            Err(own) if self.grouping.goes_by_time() && error.is_none() => {
                let own = own.at(self.place(number));
                return self.check_enough(&self.all_columns()).and(Err(own));
            }
            Err(own) => return self.stray(number, error.unwrap_or(own)),
        };
        self.filed = true;
        let origin = self.origin(number);
        if let Some(error) = error {
            // It may be where the export was cut off, and later actions would then seem to have changed nothing.
            let error = if self.grouping.goes_by_time() { error.with_skipping(Skipping::Harmful) } else { error };
            self.bad_groups.entry(group).or_insert((origin, error));
            return self.check_bad_rows();
        }
        let columns = &self.columns;
        // An empty value differs from one that is not there.
        let kept = row.iter().filter(|(column, text)| {
            !text.is_empty() || matches!(columns[*column as usize].role, Some(Role::Old | Role::New))
        });
        match self.spool.push(group, origin, kept) {
            Ok(true) => Ok(()),
            Ok(false) => Err(limits::too_many_rows().at(self.place(number))),
            Err(error) => Err(no_scratch(&error).at(self.place(number))),
        }
    }

    /// Why no row went into any sample.
    fn nothing_filed(&self) -> ParseError {
        if self.ignored.rows() > 0 && self.ignored.rows() >= self.rows {
            return ParseError::new("every row is by an ignored user", "ignore fewer users");
        }
        if self.rows == 0 {
            return ParseError::no_records();
        }
        let help = "check the time zone: times with no zone are UTC, unless --time-zone gives the log's";
        ParseError::new("no row lies in any action's time", self.grouping.doubt_of_times().unwrap_or(help.into()))
    }

    pub fn finish<T: 'static>(
        self,
        build: fn(&Table, Group, &mut Warnings) -> Result<T, LocatedError>,
    ) -> Result<Reading<T>, LocatedError> {
        let task = columns::task(&self.listed(&self.all_columns()), self.options, self.side);
        let file = Place::File(self.label.clone());
        if !self.filed && self.strays.is_empty() {
            return Err(self.nothing_filed().at(file));
        }
        let headers = self.offered(&self.all_columns());
        // Unnesting adds columns that the file does not have, such as a step's id.
        let in_file = self.columns.values().filter(|column| {
            !matches!(column.role, Some(Role::Id | Role::Trajectory | Role::Step))
                || headers.iter().any(|path| path.ends_with(&column.header))
        });
        let mapped = in_file.filter_map(|column| Some((column.role?.key().into(), column.header.clone()))).collect();
        let columns = Columns { headers, mapped };
        let Self { meter, mut spool, mut bad_groups, strays, mut warnings, .. } = self;
        let of_file: Vec<_> = self.columns.values().collect();
        requirements::doubts(&of_file, self.options, self.side).for_each(|doubt| warnings.add(doubt));
        self.ignored.report(&mut warnings);
        let keeps_point_zero = self.grouping.has_decimal_ids;
        let members = self.grouping.into_members(&mut warnings);
        meter.warn_all(warnings);
        let table = Arc::new(Table {
            columns: self.columns.into_values().collect(),
            spec: AnswerSpec { task, ..self.options.answer_spec() },
            sheets: self.sheets,
            is_audit: self.is_audit,
            has_semicolons: self.has_semicolons,
            keeps_point_zero,
            options: self.options.clone(),
        });
        let places = table.clone();
        let failed_record = move |(origin, error): (Origin, ParseError)| {
            let place = places.place(origin);
            RawRecord { body: Err(error.at(place.clone())), place, bytes: 0 }
        };
        let (places, strays) = (table.clone(), strays.into_iter().map(failed_record.clone()).map(Ok));
        let groups = members.map(move |Member { groups, sample: action, place }| {
            if let Some(error) = groups.iter().find_map(|group| bad_groups.remove(group)) {
                return Ok(failed_record(error));
            }
            let rows = spool.rows(&groups).map_err(|error| no_scratch(&error).at(file.clone()))?;
            let rows = rows.ok_or_else(|| limits::too_many_rows().at(file.clone()))?;
            let place = place
                .or_else(|| rows.iter().next().map(|(origin, _)| places.place(origin)))
                .unwrap_or_else(|| file.clone());
            Ok(RawRecord { bytes: rows.bytes(), body: Ok(Group { rows, action, place: place.clone() }), place })
        });
        let format = if table.is_audit { Format::ServiceNow } else { Format::Table };
        let batches = in_batches(&meter, groups.chain(strays), move |group: Result<Group, LocatedError>, warnings| {
            build(&table, group?, warnings)
        });
        let mut reading = Reading { columns: Some(columns), ..Reading::new(format, batches) };
        reading.header.task = Some(task).filter(|task| *task != self.options.task.unwrap_or_default());
        Ok(reading)
    }
}
