//! Puts audit rows in the order of their writes. Exports come in any order, and often newest first.

use cascadeboard_model::{Change, Keyword};

use super::{Clock, columns::Role, time};
use crate::{Warnings, change};

const UNSORTED: &str = "the time of an audit row could not be read, so its sample's rows were left in the file's order";

pub fn sort_as_written(changes: &mut Vec<Change>, clock: &Clock, warnings: &mut Warnings) {
    let written = |change: &Change| change.extra.get(Role::CreatedOn.key()).map(|json| json.text());
    let time = |change: &Change| time::instant(&written(change)?, Some(clock)).ok();
    let goes_by_time = changes.iter().all(|change| change.cause.is_none() && time(change).is_some());
    if goes_by_time {
        changes.sort_by_cached_key(time);
    } else if changes.iter().any(|change| written(change).is_some() && time(change).is_none()) {
        warnings.add(UNSORTED);
    }
    change::sort_by_checkpoint(changes);
    let stamped = changes.partition_point(|change| change.extra.contains_key("internal_checkpoint"));
    if goes_by_time && (1..changes.len()).contains(&stamped) {
        // A deletion has no checkpoint, and goes before the first write of a later second.
        let mut unstamped = changes.split_off(stamped).into_iter().peekable();
        for change in std::mem::take(changes) {
            changes.extend(std::iter::from_fn(|| unstamped.next_if(|earlier| time(earlier) < time(&change))));
            changes.push(change);
        }
        changes.extend(unstamped);
    }
}
