//! Lines a prediction up with its audit log, row by row.

use std::collections::VecDeque;

use cascadeboard_model::{Change, Tier, keywords};
use foldhash::{HashMap, HashSet, fast::RandomState};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{CompiledProfile, ProfiledChange, Retrieval, Tally};

keywords! {
    #[schema(as = Kind)]
    pub enum DiffKind {
        Match = "match",
        WrongValue = "wrong_value",
        Missed = "missed",
        Extra = "extra",
        Ignored = "ignored",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Transition {
    pub old: String,
    pub new: String,
}

impl Transition {
    fn of(profiled: &ProfiledChange) -> Self {
        Self { old: profiled.old.to_string(), new: profiled.new.to_string() }
    }
}

/// Names and values are as the profile spells them.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
#[schema(as = Row)]
pub struct DiffRow {
    pub kind: DiffKind,
    pub table: String,
    pub record: Option<String>,
    pub field: String,
    /// How many copies of the change the record has.
    pub count: u32,
    pub truth: Option<Transition>,
    pub predicted: Option<Transition>,
    /// The position of its first copy among the sample's changes, or among the prediction's if the truth lacks it.
    pub index: usize,
    #[schema(value_type = Option<u8>)]
    pub tier: Option<Tier>,
    pub rule: Option<String>,
    /// The position of the true change that set this one off.
    pub cause: Option<u32>,
    /// For a missed change with a known rule: what the prediction's trace did with that rule.
    pub retrieval: Option<Retrieval>,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Diff {
    /// The audit log's rows in write order, which are the same for every prediction, then the prediction's own.
    pub rows: Vec<DiffRow>,
    /// The distinct (table, field) pairs behind IoU.
    pub fields: Tally,
    /// The distinct four-part changes behind strict IoU.
    pub changes: Tally,
}

type Distinct<'a> = IndexSet<ProfiledChange<'a>, RandomState>;

pub fn diff(truth: &[Change], predicted: &[Change], profile: &CompiledProfile) -> Diff {
    let [true_set, predicted_set]: [Distinct; 2] =
        [truth, predicted].map(|changes| changes.iter().filter_map(|change| profile.apply(change)).collect());

    let mut unpaired: HashMap<(&str, &str), VecDeque<&ProfiledChange>> = HashMap::default();
    for guess in predicted_set.difference(&true_set) {
        unpaired.entry(field_of(guess)).or_default().push_back(guess);
    }
    let partners: HashMap<&ProfiledChange, &ProfiledChange> = true_set
        .difference(&predicted_set)
        .filter_map(|change| Some((change, unpaired.get_mut(&field_of(change))?.pop_front()?)))
        .collect();
    let extras: HashSet<&ProfiledChange> = unpaired.into_values().flatten().collect();

    let mut rows = Vec::new();
    for (profiled, kept, mut row) in merge_copies(truth, profile) {
        row.truth = Some(Transition::of(&profiled));
        (row.kind, row.predicted) = match partners.get(&profiled) {
            _ if !kept => (DiffKind::Ignored, None),
            Some(partner) => (DiffKind::WrongValue, Some(Transition::of(partner))),
            None if predicted_set.contains(&profiled) => (DiffKind::Match, row.truth.clone()),
            None => (DiffKind::Missed, None),
        };
        rows.push(row);
    }
    for (profiled, kept, row) in merge_copies(predicted, profile) {
        if !kept || extras.contains(&profiled) {
            let kind = if kept { DiffKind::Extra } else { DiffKind::Ignored };
            rows.push(DiffRow {
                kind,
                predicted: Some(Transition::of(&profiled)),
                tier: None,
                rule: None,
                cause: None,
                ..row
            });
        }
    }

    let [true_fields, predicted_fields]: [HashSet<_>; 2] =
        [&true_set, &predicted_set].map(|set| set.iter().map(field_of).collect());
    let tally = |truth: usize, predicted: usize, common: usize| Tally {
        truth: truth as u32,
        predicted: predicted as u32,
        common: common as u32,
    };
    Diff {
        rows,
        fields: tally(true_fields.len(), predicted_fields.len(), true_fields.intersection(&predicted_fields).count()),
        changes: tally(true_set.len(), predicted_set.len(), true_set.intersection(&predicted_set).count()),
    }
}

fn field_of<'a>(profiled: &'a ProfiledChange) -> (&'a str, &'a str) {
    (&profiled.table, &profiled.field)
}

/// A row for each distinct change of each record, and whether the profile keeps it. The caller fills in its two sides.
fn merge_copies<'a>(
    changes: &'a [Change],
    profile: &CompiledProfile,
) -> impl Iterator<Item = (ProfiledChange<'a>, bool, DiffRow)> {
    let mut rows: IndexMap<_, DiffRow, RandomState> = IndexMap::default();
    for (index, change) in changes.iter().enumerate() {
        let (profiled, kept) = profile
            .apply(change)
            .map_or_else(|| (ProfiledChange::as_given(change), false), |profiled| (profiled, true));
        let row = DiffRow {
            kind: DiffKind::Ignored,
            table: profiled.table.to_string(),
            record: change.record.as_deref().map(Into::into),
            field: profiled.field.to_string(),
            count: 0,
            truth: None,
            predicted: None,
            index,
            tier: change.tier,
            rule: change.rule.as_deref().map(Into::into),
            cause: change.cause,
            retrieval: None,
        };
        let row = rows.entry((profiled, kept, &change.record)).or_insert(row);
        row.count += 1;
        row.tier = row.tier.max(change.tier);
    }
    rows.into_iter().map(|((profiled, kept, _), row)| (profiled, kept, row))
}
