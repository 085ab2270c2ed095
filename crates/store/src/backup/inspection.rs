//! Finds what is damaged among the rows of a database or a backup, and which rows can be kept.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Read,
};

use cascadeboard_model::{BenchmarkAbout, Disclosure, Name, Provenance, RunAbout, Task, count, quoted};

use super::{
    BackupError,
    file::{BackupRow, Reader},
};
use crate::{
    Error, LabelContent, LinkTarget, NoteContent, PinnedView, ReviewContent,
    block::Block,
    columns::{FromColumn, from_json},
};

#[derive(Debug, Clone, PartialEq)]
pub struct Damage {
    /// Such as `the run "a" of the benchmark "b"`.
    pub subject: String,
    pub cause: String,
}

/// How many rows of each table there are.
#[derive(Debug, Default, PartialEq)]
pub struct Contents(BTreeMap<&'static str, usize>);

impl Contents {
    pub fn rows(&self, table: &str) -> usize {
        self.0.get(table).copied().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// A benchmark or a run.
#[derive(Debug)]
struct Owner {
    subject: String,
    /// `None` for a benchmark.
    benchmark: Option<String>,
    blocks: i64,
    sound_blocks: BTreeSet<i64>,
    notes: usize,
    fault: Option<String>,
}

impl Owner {
    fn fault(&self) -> Option<String> {
        let is_whole = self.sound_blocks.iter().copied().eq(0..self.blocks);
        self.fault.clone().or_else(|| (!is_whole).then(|| "a block is missing".into()))
    }
}

/// It is given the rows in the order of [`super::TABLES`].
#[derive(Debug, Default)]
pub struct Inspection {
    pub contents: Contents,
    owners: BTreeMap<String, Owner>,
    sound_links: BTreeSet<String>,
    other_damage: Vec<Damage>,
}

/// Reads a backup through, and fails unless the file is whole. What was damaged before it was written is in the result.
pub fn verify(input: impl Read) -> Result<Inspection, BackupError> {
    let (mut reader, mut inspection) = (Reader::new(input)?, Inspection::default());
    while let Some(row) = reader.row()? {
        inspection.add(&row);
    }
    Ok(inspection)
}

impl Inspection {
    pub(super) fn add(&mut self, row: &BackupRow) {
        *self.contents.0.entry(row.table).or_default() += 1;
        let (id, fault) = (row.text("id"), fault_of(row));
        match (row.table, fault) {
            ("benchmarks" | "runs", fault) => self.add_owner(row, fault),
            ("blocks", Some(fault)) => self.lose_blocks(&row.text("owner"), format!("a block cannot be read: {fault}")),
            ("blocks", None) => {
                _ = self
                    .owners
                    .get_mut(&row.text("owner"))
                    .map(|owner| owner.sound_blocks.insert(row.number("position")));
            }
            (table, Some(fault)) => {
                let key = if id.is_empty() { row.text("name") } else { id };
                self.report(format!("the {} {}", table.trim_end_matches('s').replace('_', " "), quoted(&key)), fault);
            }
            ("links", None) => _ = self.sound_links.insert(id),
            ("notes", None) => {
                for column in ["benchmark", "run"] {
                    _ = self.owners.get_mut(&row.text(column)).map(|owner| owner.notes += 1);
                }
            }
            _ => {}
        }
    }

    fn add_owner(&mut self, row: &BackupRow, fault: Option<String>) {
        let (name, benchmark) = (quoted(&row.text("name")), (row.table == "runs").then(|| row.text("benchmark")));
        let (subject, fault) = match benchmark.as_ref().map(|id| self.owners.get(id)) {
            None => (format!("the benchmark {name}"), fault),
            Some(Some(benchmark)) => (format!("the run {name} of {}", benchmark.subject), fault),
            Some(None) => (format!("the run {name}"), Some("its benchmark is missing".into())),
        };
        let (blocks, sound_blocks) = (row.number("blocks"), BTreeSet::new());
        self.owners.insert(row.text("id"), Owner { subject, benchmark, blocks, sound_blocks, notes: 0, fault });
    }

    pub(super) fn lose_blocks(&mut self, owner: &str, cause: String) {
        _ = self.owners.get_mut(owner).map(|owner| owner.fault.get_or_insert(cause));
    }

    pub(super) fn report(&mut self, subject: String, cause: String) {
        self.other_damage.push(Damage { subject, cause });
    }

    /// Empty if all is sound. A subject says what would be lost with it.
    pub fn damage(&self) -> Vec<Damage> {
        let of_owner = |(id, owner): (&String, &Owner)| {
            let cause = owner.fault()?;
            let runs = self.owners.values().filter(|run| run.benchmark.as_ref() == Some(id)).count();
            let held = [(runs, "run"), (owner.notes, "note")].into_iter().filter(|(number, _)| *number > 0);
            let held = held.map(|(number, noun)| count(number, noun)).collect::<Vec<_>>().join(" and ");
            let held = if held.is_empty() { held } else { format!(", which has {held}") };
            Some(Damage { subject: format!("{}{held}", owner.subject), cause })
        };
        self.owners.iter().filter_map(of_owner).chain(self.other_damage.iter().cloned()).collect()
    }

    /// The ids of the benchmarks and the runs.
    pub(super) fn owners(&self) -> Vec<String> {
        self.owners.keys().cloned().collect()
    }

    /// Those of [`Self::owners`] that can be restored.
    pub(super) fn sound_owners(&self) -> BTreeSet<&str> {
        let is_sound = |id: &String| self.owners.get(id).is_some_and(|owner| owner.fault().is_none());
        let sound =
            self.owners.iter().filter(|(id, owner)| is_sound(id) && owner.benchmark.as_ref().is_none_or(is_sound));
        sound.map(|(id, _)| id.as_str()).collect()
    }

    /// Whether a row that is no block is sound, and so is all that it refers to.
    pub(super) fn can_keep(&self, row: &BackupRow, sound_owners: &BTreeSet<&str>) -> bool {
        let is_sound = |column| sound_owners.contains(row.text(column).as_str());
        fault_of(row).is_none()
            && match row.table {
                "benchmarks" | "runs" => is_sound("id"),
                "notes" => is_sound("benchmark") && (row.bytes("run").is_empty() || is_sound("run")),
                "labels" | "saved_views" | "reviews" => is_sound("benchmark"),
                "shares" => self.sound_links.contains(&row.text("link")),
                _ => true,
            }
    }
}

/// Why the program could not read this row.
fn fault_of(row: &BackupRow) -> Option<String> {
    fn text<T: FromColumn<Column = String>>(row: &BackupRow, column: &str) -> Result<(), Error> {
        T::from_column(row.text(column)).map(drop)
    }
    let name = || Name::from_column(row.bytes("name").into()).map(drop);
    let imported = || name().and(text::<Provenance>(row, "provenance"));
    let outcome = match row.table {
        "benchmarks" => imported().and(text::<Task>(row, "task")).and(text::<BenchmarkAbout>(row, "about")),
        "runs" => imported().and(text::<RunAbout>(row, "about")),
        // Unpacking checks each part's checksum.
        "blocks" => Block { core: row.bytes("core").into(), detail: row.bytes("detail").into() }.unpack().map(drop),
        "profiles" => from_json::<serde_json::Value>(&row.text("definition")).map(drop),
        "links" => text::<LinkTarget>(row, "target"),
        "notes" => text::<NoteContent>(row, "content"),
        "labels" => from_json::<LabelContent>(&row.text("content")).map(drop),
        "saved_views" => from_json::<PinnedView>(&row.text("content")).map(drop),
        "reviews" => from_json::<ReviewContent>(&row.text("content")).map(drop),
        // A backup of schema 1 lacks the column.
        "shares" if !row.bytes("shows").is_empty() => text::<Disclosure>(row, "shows"),
        "deletions" => name(),
        _ => Ok(()),
    };
    outcome.err().map(|error| if let Error::Damaged(cause) = error { cause } else { error.to_string() })
}
