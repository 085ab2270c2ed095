//! Lists of changes in JSON, under our names or ServiceNow's.

use cascadeboard_model::{Change, Text, Tier};
use jiter::Peek;

use crate::{
    error::ParseError,
    json::{Cursor, Node},
    limits, scalar,
    side::Side,
    table_api,
};

pub const MISSING_OLD: &str = "a change has no \"old\", which was read as empty";
const NAN_VALUE: &str = "an old or new value is a bare NaN, which was read as the text \"NaN\"";

const PARTS: [&str; 5] = ["table", "field", "old", "new", "record"];

enum Key {
    /// A position in [`PARTS`].
    Part(usize),
    Other(Text),
}

#[inline(always)]
fn part(name: &str) -> Option<usize> {
    match name {
        "table" | "tablename" => Some(0),
        "field" | "fieldname" => Some(1),
        "old" | "oldvalue" => Some(2),
        "new" | "newvalue" => Some(3),
        "record" | "documentkey" => Some(4),
        _ => None,
    }
}

fn key(name: &str) -> Key {
    part(name).map_or_else(|| Key::Other(name.into()), Key::Part)
}

pub fn is_part(name: &str) -> bool {
    part(name).is_some()
}

pub fn read_list(cursor: &mut Cursor, what: &str, side: Side) -> Result<Vec<Change>, ParseError> {
    // Room for a usual cascade, since growing moves every change.
    let mut changes = Vec::with_capacity(24);
    let mut is_plain = true;
    cursor.list(what, |cursor| {
        let index = changes.len();
        if index == limits::CHANGES {
            return Err(limits::too_many_changes());
        }
        let add_usual = |[table, field, old, new]: [&str; 4]| {
            // Filled in place, since a change is large to move.
            let change = changes.push_mut(Change::default());
            (change.table, change.field, change.old, change.new) = (table.into(), field.into(), old.into(), new.into());
        };
        if side == Side::Prediction && cursor.usual_changes(limits::CHANGES - index, add_usual) {
            return Ok(());
        }
        let change = changes.push_mut(Change::default());
        // A list's changes have one shape, so after one that is not plain the fast path would only cost time.
        if is_plain {
            let mut parts = [None; PARTS.len()];
            is_plain = cursor.flat_object(|name, value| match part(name) {
                Some(part) => parts[part].replace(value).is_none().then_some(()),
                None => set_origin(change, name, value, index),
            });
            if is_plain {
                return from_parts(cursor, change, parts, side)
                    .map_err(|error| error.within(format_args!("change {}", index + 1)));
            }
            *change = Change::default();
        }
        read(cursor, change, index, side).map_err(|error| error.within(format_args!("change {}", index + 1)))
    })?;
    // A benchmark may be held whole, where predictions are scored and dropped.
    if side == Side::Truth {
        changes.shrink_to_fit();
    }
    Ok(changes)
}

#[inline]
fn read(cursor: &mut Cursor, change: &mut Change, index: usize, side: Side) -> Result<(), ParseError> {
    let mut given = [false; PARTS.len()];
    cursor.object_by("it", key, |cursor, key| {
        let part = match key {
            Key::Part(part) => part,
            Key::Other(name) => return read_other(cursor, change, name, index, side),
        };
        let slot = match part {
            0 => &mut change.table,
            1 => &mut change.field,
            2 => &mut change.old,
            3 => &mut change.new,
            _ if cursor.skip_null()? => return Ok(()),
            _ => change.record.get_or_insert_default(),
        };
        if cursor.peek()? == Peek::NaN {
            cursor.warn(NAN_VALUE);
        }
        let value = match cursor.peek()? {
            Peek::Object if PARTS[part] == "record" => table_api::cell_text(Node::of(&cursor.json()?)).into(),
            _ => cursor.text()?,
        };
        if std::mem::replace(&mut given[part], true) && *slot != value {
            return Err(ParseError::new(format!("\"{}\" is given twice, with two values", PARTS[part]), "keep one"));
        }
        *slot = value;
        Ok(())
    })?;
    check(cursor, change, given, side)
}

/// `None` for any other key, or a value that is not plainly right, which [`read_other`] then deals with.
fn set_origin(change: &mut Change, name: &str, value: &str, index: usize) -> Option<()> {
    match name {
        "tier" => change.tier = Some(Tier::from_number(value.parse().ok()?)?),
        "cause" => change.cause = Some(value.parse().ok().filter(|&cause| (cause as usize) < index)?),
        "rule" => change.rule = Some(value.into()),
        _ => return None,
    }
    Some(())
}

#[inline]
fn from_parts(
    cursor: &mut Cursor,
    change: &mut Change,
    parts: [Option<&str>; PARTS.len()],
    side: Side,
) -> Result<(), ParseError> {
    let text = |part: usize| Text::new(parts[part].unwrap_or_default());
    (change.table, change.field, change.old, change.new) = (text(0), text(1), text(2), text(3));
    change.record = parts[4].map(Text::new);
    check(cursor, change, parts.map(|part| part.is_some()), side)
}

#[inline]
fn check(cursor: &mut Cursor, change: &Change, given: [bool; PARTS.len()], side: Side) -> Result<(), ParseError> {
    if let Some(missing) = [0, 1, 3].into_iter().find(|&part| !given[part]) {
        let help = "give each change a \"table\", a \"field\", an \"old\" and a \"new\"";
        return Err(ParseError::new(format!("it has no \"{}\"", PARTS[missing]), help));
    }
    if !given[2] {
        cursor.warn(MISSING_OLD);
    }
    if side == Side::Truth { check_names(change) } else { Ok(()) }
}

pub fn check_names(change: &Change) -> Result<(), ParseError> {
    match [("table", &change.table), ("field", &change.field)].into_iter().find(|(_, name)| name.is_empty()) {
        Some((part, _)) => {
            Err(ParseError::new(format!("its \"{part}\" is empty"), format!("name the {part} that changed")))
        }
        None => Ok(()),
    }
}

fn read_other(
    cursor: &mut Cursor,
    change: &mut Change,
    name: Text,
    index: usize,
    side: Side,
) -> Result<(), ParseError> {
    if name == "rule" {
        change.rule = cursor.optional_text()?;
        return Ok(());
    }
    let value = cursor.json()?;
    let understood = match name.as_str() {
        "tier" => Some(scalar::tier(&value.text()).map(|tier| change.tier = tier)),
        "cause" => Some(cause(&value.text(), index).map(|cause| change.cause = cause)),
        _ => None,
    };
    match understood {
        Some(outcome) if outcome.is_ok() || side == Side::Truth => return outcome,
        _ => change.extra.insert(name, value),
    };
    Ok(())
}

/// The `cause` of the change at `index`.
pub fn cause(text: &str, index: usize) -> Result<Option<u32>, ParseError> {
    match scalar::count::<u32>("cause", text)? {
        Some(cause) if cause as usize >= index => Err(ParseError::new(
            format!("\"cause\" is {cause}, which is not an earlier change"),
            "give the index, from 0, of the earlier change that set this one off",
        )),
        cause => Ok(cause),
    }
}

pub fn default_tier(changes: &mut [Change], tier: Option<Tier>) {
    changes.iter_mut().for_each(|change| change.tier = change.tier.or(tier));
}

/// Puts audit rows in the order of their writes, with those that lack a checkpoint last.
pub fn sort_by_checkpoint(changes: &mut [Change]) {
    // A `cause` is a position, so a list that has any is in its order already.
    if changes.iter().all(|change| change.cause.is_none()) {
        changes.sort_by_cached_key(|change| {
            let checkpoint = change.extra.get("internal_checkpoint").map(|json| json.text()).unwrap_or_default();
            (checkpoint.is_empty(), checkpoint.len(), checkpoint)
        });
    }
}
