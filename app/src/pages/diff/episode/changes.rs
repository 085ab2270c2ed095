//! The cascade that happened beside the one that was foreseen. Records count here, since a policy is about one.

use cascadeboard_model::episode::{AuditRow, Turn};
use cascadeboard_present::words::sanitize;
use cascadeboard_score::Transition;
use leptos::prelude::*;

use crate::{
    pages::diff::{
        grid::{Sign, SignedCell},
        values::{ChangeText, MarkedChange},
    },
    prerender::Prerender,
};

/// A cascade can have thousands.
const MOST_ROWS: usize = 100;

pub struct ChangeRows {
    headings: &'static [&'static str],
    rows: Vec<ChangeRow>,
}

struct ChangeRow {
    name: String,
    /// `None` if it was only foreseen.
    change: Option<MarkedChange>,
    rule: Option<String>,
    breaks_a_policy: bool,
    /// `None` if there is no second column.
    foreseen: Option<(Sign, Option<MarkedChange>)>,
}

fn marked(row: &AuditRow, other: Option<&AuditRow>) -> MarkedChange {
    let transition = |row: &AuditRow| Transition { old: row.old.to_string(), new: row.new.to_string() };
    MarkedChange::new(&transition(row), other.map(transition).as_ref())
}

impl ChangeRow {
    fn of(row: &AuditRow) -> Self {
        let record = row.record.as_ref().map(|record| format!(" {record}")).unwrap_or_default();
        Self {
            name: format!("{}{record} · {}", row.table, row.field),
            change: Some(marked(row, None)),
            rule: row.rule.as_ref().map(ToString::to_string),
            breaks_a_policy: false,
            foreseen: None,
        }
    }
}

impl ChangeRows {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn of_foresight(foreseen: &[AuditRow]) -> Self {
        Self { headings: &[], rows: foreseen.iter().map(ChangeRow::of).collect() }
    }

    pub fn of_turn(turn: &Turn) -> Self {
        let mut rows: Vec<_> = turn.changes.iter().map(ChangeRow::of).collect();
        turn.violations
            .iter()
            .for_each(|it| rows.get_mut(it.change).into_iter().for_each(|row| row.breaks_a_policy = true));
        let Some(foreseen) = &turn.foreseen else { return Self { headings: &["What happened"], rows } };
        let (partners, unmatched) = pair(&turn.changes, foreseen);
        for ((row, truth), partner) in rows.iter_mut().zip(&turn.changes).zip(partners) {
            let sign = match partner {
                Some(partner) if has_same_values(truth, partner) => Sign::MATCH,
                Some(_) => Sign::WRONG,
                None => Sign::MISSED,
            };
            row.foreseen = Some((sign, partner.map(|partner| marked(partner, Some(truth)))));
        }
        let extra = |row| ChangeRow {
            change: None,
            foreseen: Some((Sign::EXTRA, Some(marked(row, None)))),
            ..ChangeRow::of(row)
        };
        rows.extend(unmatched.into_iter().map(extra));
        Self { headings: &["What happened", "What was foreseen"], rows }
    }
}

fn has_same_values(one: &AuditRow, other: &AuditRow) -> bool {
    (&one.old, &one.new) == (&other.old, &other.new)
}

/// Each true row's foreseen one, and those that are left. Equal values are paired first. A foreseen row that names no
/// record may be any's.
fn pair<'f>(truth: &[AuditRow], foreseen: &'f [AuditRow]) -> (Vec<Option<&'f AuditRow>>, Vec<&'f AuditRow>) {
    let (mut partners, mut left) = (vec![None; truth.len()], Vec::from_iter(foreseen));
    for needs_values in [true, false] {
        for (row, partner) in truth.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            let fits = |guess: &&AuditRow| {
                (&guess.table, &guess.field) == (&row.table, &row.field)
                    && (guess.record.is_none() || guess.record == row.record)
                    && (!needs_values || has_same_values(row, guess))
            };
            *partner = left.iter().position(fits).map(|index| left.remove(index));
        }
    }
    (partners, left)
}

#[component]
pub fn ChangeGrid(rows: ChangeRows) -> impl IntoView {
    let ChangeRows { headings, rows } = rows;
    let all = rows.len();
    let shown: Vec<_> =
        rows.into_iter().enumerate().filter(|(index, row)| *index < MOST_ROWS || row.breaks_a_policy).collect();
    let cut = (shown.len() < all).then(|| format!("{} of {all} rows. An export of the run has all.", shown.len()));
    view! {
        <div class="diff">
            <div class="diff-row headings">
                {headings.iter().map(|heading| view! { <div>{*heading}</div> }).collect_view()}
            </div>
            {shown.into_iter().map(|(_, row)| view! { <Row row /> }).collect_view()}
            {cut.map(|cut| view! { <p class="diff-note">{cut}</p> })}
        </div>
    }
    .prerender()
}

#[component]
fn Row(row: ChangeRow) -> impl IntoView {
    let ChangeRow { name, change, rule, breaks_a_policy, foreseen } = row;
    let values = |change: Option<MarkedChange>, otherwise: &'static str| match change {
        Some(change) => view! { <ChangeText change /> }.prerender(),
        None => view! { <i>{otherwise}</i> }.prerender(),
    };
    view! {
        <div class="diff-row">
            <div class="truth">
                <span class="field-name">{sanitize(&name)}</span>
                {values(change, "did not happen")}
                {rule.map(|rule| view! { <span class="rule">{sanitize(&rule)}</span> })}
                {breaks_a_policy.then(|| view! { <span class="badge first-miss">"breaks a policy"</span> })}
            </div>
            {foreseen.map(|(sign, change)| view! { <SignedCell sign>{values(change, "not foreseen")}</SignedCell> })}
        </div>
    }
    .prerender()
}
