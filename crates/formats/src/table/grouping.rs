//! Which sample a row belongs to: by a column, by a list of actions, or by the log's pauses.

use std::collections::HashMap;

use cascadeboard_model::{Sample, Text};
use jiff::Timestamp;

use super::{
    actions::Actions,
    attempt::Attempt,
    checkpoints::Disagreements,
    columns::{Role, usual_role},
    pauses::{Cut, Log},
    row::Row,
    spelling::{check_id, without_point_zero},
    time,
};
use crate::{LocatedError, Options, Place, Warnings, error::ParseError, scalar, side::Side, source::Meter};

const OUTSIDE_ACTIONS: &str = "a row lies in no action's time, and was left out";
const INFERRED: &str = "a sample's action was inferred from its first write and holds all that write's values, so tier 2 is the fair place to compare predictors";
const UNSURE: &str = "a sample may hold another action's rows, or lack some of its own, and has the tag cut=unsure";

enum Method {
    Ids {
        /// By id and trial, each group that may take more rows, and what it has answered.
        open: HashMap<(Text, u32), (usize, Attempt)>,
        groups: usize,
    },
    Actions(Actions),
    Pauses(Log),
}

pub struct Grouping<'o> {
    method: Method,
    options: &'o Options,
    side: Side,
    disagreements: Disagreements,
    pub has_decimal_ids: bool,
    /// A run that lists no changes has an answer a row, so another one for an id is a retry.
    pub rows_are_whole: bool,
}

/// One sample, before its rows are read back.
#[derive(Default)]
pub struct Member {
    /// The groups of the spool that hold its rows.
    pub groups: Vec<usize>,
    /// What is known of it apart from its rows.
    pub sample: Option<Sample>,
    pub place: Option<Place>,
}

impl<'o> Grouping<'o> {
    pub fn new(options: &'o Options, side: Side, meter: &Meter) -> Result<Self, LocatedError> {
        let method = match (&options.actions, options.cut_after) {
            (Some(input), _) => Method::Actions(Actions::read(input, meter)?),
            (None, Some(pause)) => Method::Pauses(Log::new(pause)),
            (None, None) => Method::Ids { open: HashMap::new(), groups: 0 },
        };
        let names_change_columns = options.columns.iter().any(|(ours, _)| {
            ours == "changes" || usual_role(ours).is_some_and(|role| super::columns::CHANGE_PARTS.contains(&role))
        });
        let rows_are_whole = side == Side::Prediction && !names_change_columns && options.group_by.is_none();
        Ok(Self {
            method,
            options,
            side,
            disagreements: Disagreements::default(),
            has_decimal_ids: false,
            rows_are_whole,
        })
    }

    pub fn goes_by_time(&self) -> bool {
        !matches!(self.method, Method::Ids { .. })
    }

    pub fn close_samples(&mut self) {
        if let Method::Ids { open, .. } = &mut self.method {
            open.clear();
        }
    }

    /// The group of the spool that the row goes to, or `None` if it is in no sample.
    pub fn group_of(&mut self, row: Row, warnings: &mut Warnings) -> Result<Option<usize>, ParseError> {
        let mut time = || {
            let time = time::instant(row.cell(Role::CreatedOn), Some(&self.options.clock))?;
            self.disagreements.check(time.as_second(), row.checkpoint());
            Ok::<_, ParseError>(time)
        };
        match &mut self.method {
            Method::Actions(actions) => {
                let action = actions.at(time()?.as_second(), warnings);
                action.is_none().then(|| warnings.add(OUTSIDE_ACTIONS));
                Ok(action)
            }
            Method::Pauses(log) => Ok(Some(log.push(time()?, row, &self.options.system_users))),
            Method::Ids { open, groups } => {
                let id = row.find(|column| column.groups);
                check_id(id)?;
                let trial =
                    scalar::count("trial", if self.side == Side::Prediction { row.cell(Role::Trial) } else { "" })?;
                let whole = without_point_zero(id);
                self.has_decimal_ids |= whole == id && id.contains('.') && id.parse::<f64>().is_ok();
                let own = if self.rows_are_whole { Attempt::of(row) } else { Attempt::default() };
                let (group, so_far) = open.entry((whole.into(), trial.unwrap_or(1))).or_insert((*groups, own));
                (*group, *so_far) = so_far.joined(own).map_or((*groups, own), |both| (*group, both));
                *groups = (*group + 1).max(*groups);
                Ok(Some(*group))
            }
        }
    }

    /// What the checkpoints say against the times, if anything.
    pub fn doubt_of_times(&self) -> Option<String> {
        self.disagreements.warning(self.options.clock.zone.is_some())
    }

    pub fn into_members(self, warnings: &mut Warnings) -> Box<dyn Iterator<Item = Member> + Send> {
        self.doubt_of_times().inspect(|doubt| warnings.add_times(doubt, self.disagreements.rows));
        match self.method {
            Method::Ids { groups, .. } => {
                Box::new((0..groups).map(|group| Member { groups: vec![group], ..Member::default() }))
            }
            Method::Actions(actions) => Box::new(actions.list.into_iter().enumerate().map(|(group, action)| Member {
                groups: vec![group],
                sample: Some(action.sample),
                place: Some(action.place),
            })),
            Method::Pauses(log) => {
                let cuts = log.cut();
                cuts.iter().for_each(|_| warnings.add(INFERRED));
                cuts.iter().filter(|cut| cut.is_unsure).for_each(|_| warnings.add(UNSURE));
                let mut starts = HashMap::new();
                Box::new(cuts.into_iter().map(move |cut| member(cut, &mut starts)))
            }
        }
    }
}

/// A sample is named by its start, so that a longer pull of the same log gives it the same id.
fn member(cut: Cut, starts: &mut HashMap<i64, usize>) -> Member {
    let second = cut.start / 1000;
    let start = Timestamp::from_second(second).unwrap_or_default().strftime("%Y%m%dT%H%M%SZ");
    let id = match *starts.entry(second).and_modify(|earlier| *earlier += 1).or_insert(1) {
        1 => start.to_string(),
        number => format!("{start}-{number}"),
    };
    let tags = [("cut".into(), if cut.is_unsure { "unsure" } else { "clear" }.into())].into();
    Member { groups: cut.rows, sample: Some(Sample { id: id.into(), tags, ..Sample::default() }), place: None }
}
