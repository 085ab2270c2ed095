//! Saves a period of an instance's audit log in a folder, with the configuration of the tables that it names.

mod folder;
mod period;

use std::{collections::BTreeSet, path::Path};

use cascadeboard_model::{InstanceConfiguration, InstanceRow, count, quoted};

use self::folder::{Folder, Manifest};
pub use self::period::Period;
use crate::{Client, Error, Filter, Query, paging::Pager, read_configuration};

const AUDIT: &str = "sys_audit";
const TIME: &str = "sys_created_on";
/// Without one of these a row would be imported as another change than it was.
const NEEDED: [&str; 7] = ["sys_id", TIME, "tablename", "documentkey", "fieldname", "oldvalue", "newvalue"];
const OPTIONAL: [&str; 5] = ["user", "reason", "record_checkpoint", "internal_checkpoint", "sys_created_by"];

pub struct Pull<'a> {
    pub client: &'a Client,
    pub period: Period,
    pub out: &'a Path,
    /// The most rows to ask for at once.
    pub page_size: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Progress {
    Resuming {
        rows: usize,
    },
    /// `passed` and `total` include hidden rows.
    Log {
        rows: usize,
        passed: usize,
        total: Option<usize>,
    },
    Configuration {
        tables: usize,
    },
}

#[derive(Debug)]
pub struct Pulled {
    pub rows: usize,
    pub hidden_rows: usize,
    /// `None` if the folder was already complete, and nothing was read.
    pub configuration: Option<InstanceConfiguration>,
    pub warnings: Vec<String>,
}

/// What the saved rows hold.
#[derive(Default)]
struct Contents {
    tables: BTreeSet<String>,
    lacks_users: bool,
    last_time: Option<String>,
}

impl Contents {
    fn add(&mut self, row: &InstanceRow) {
        self.tables.extend(row.get("tablename").cloned());
        self.lacks_users |= !row.contains_key("user");
        self.last_time = row.get(TIME).cloned();
    }
}

impl Pull<'_> {
    pub fn run(&self, report: impl Fn(Progress)) -> Result<Pulled, Error> {
        let Period { from, to } = self.period.clone();
        let wanted = Manifest { instance: self.client.url().to_string(), from, to, ..Manifest::default() };
        let mut folder = Folder::open(self.out, wanted)?;
        let is_complete = folder.manifest.complete && folder.has_configuration();
        let configuration = if is_complete { None } else { Some(self.complete(&mut folder, &report)?) };
        let Manifest { rows, hidden_rows, warnings, .. } = folder.manifest;
        Ok(Pulled { rows, hidden_rows, configuration, warnings })
    }

    fn complete(&self, folder: &mut Folder, report: &impl Fn(Progress)) -> Result<InstanceConfiguration, Error> {
        folder.manifest.complete = false;
        folder.save_manifest()?;
        let has_ended = self.period.has_ended();
        let contents = self.save_log(folder, report)?;

        report(Progress::Configuration { tables: contents.tables.len() });
        let configuration = read_configuration(self.client, &contents.tables)?;
        folder.save_configuration(&configuration)?;

        let of_log = log_warnings(&folder.manifest, &contents, has_ended);
        folder.manifest.warnings =
            of_log.chain(configuration.warnings.clone()).chain(self.changed_since(&configuration)).collect();
        folder.manifest.complete = true;
        folder.save_manifest()?;
        Ok(configuration)
    }

    fn save_log(&self, folder: &mut Folder, report: &impl Fn(Progress)) -> Result<Contents, Error> {
        let filter = Filter::default().between(TIME, &self.period.from, &self.period.to);
        let query = Query { table: AUDIT, columns: &[&NEEDED[..], &OPTIONAL].concat(), filter };
        let mut pager = Pager::new(self.client, &query, folder.manifest.cursor.clone(), self.page_size);
        let mut contents = Contents::default();
        folder.replay(|row| {
            pager.remember(row);
            contents.add(row);
        })?;
        if folder.manifest.rows > 0 {
            report(Progress::Resuming { rows: folder.manifest.rows });
        }
        while let Some(page) = pager.next_page()? {
            let (whole, partial): (Vec<_>, _) = page.into_iter().partition(|row| lacking(row).is_empty());
            if let Some(row) = partial.first().filter(|_| whole.is_empty() && folder.manifest.rows == 0) {
                return Err(Error::HiddenColumns { table: AUDIT.into(), columns: lacking(row).join(", ") });
            }
            if let Some(row) = whole.iter().find(|row| !period::is_raw_time(&row[TIME])) {
                let cause = format!("the instance gives the time {}, which is not a raw value", quoted(&row[TIME]));
                return Err(Error::input(cause, "check that no gateway in front of it changes sysparm_display_value"));
            }
            whole.iter().for_each(|row| contents.add(row));
            folder.append(&whole)?;

            let (manifest, cursor) = (&mut folder.manifest, &pager.cursor);
            let partial_so_far = (cursor.received - cursor.outside_filter).saturating_sub(manifest.rows);
            (manifest.hidden_rows, manifest.cursor) = (cursor.hidden() + partial_so_far, cursor.clone());
            folder.save_manifest()?;
            let passed = cursor.offset.min(cursor.total.unwrap_or(cursor.at_least));
            report(Progress::Log { rows: folder.manifest.rows, passed, total: cursor.total });
        }
        Ok(contents)
    }

    /// The instance shows only today's configuration, which need not be the one that wrote the log.
    fn changed_since(&self, configuration: &InstanceConfiguration) -> Option<String> {
        let rows = configuration.sys_script.iter().chain(&configuration.contract_sla);
        let changed = rows.filter(|row| row.get("sys_updated_on").is_some_and(|time| *time > self.period.from)).count();
        (changed > 0)
            .then(|| format!("{changed} of the rules and SLAs changed after --from, and are saved as they are now"))
    }
}

fn lacking(row: &InstanceRow) -> Vec<&'static str> {
    NEEDED.into_iter().filter(|column| !row.contains_key(*column)).collect()
}

fn log_warnings(manifest: &Manifest, contents: &Contents, has_ended: bool) -> impl Iterator<Item = String> + use<> {
    let Manifest { rows, hidden_rows, cursor, .. } = manifest;
    let hidden = format!(
        "access rules hid {} of {AUDIT}{}, so samples may lack changes: pull to a new folder as a user who may read all",
        count(*hidden_rows, "row"),
        if cursor.outside_filter > 0 { ", perhaps from outside the period" } else { "" }
    );
    let open_end = format!(
        "the instance does not say where the rows end, so empty pages were taken for the end: if access rules emptied \
         them, the log goes on after {} UTC",
        contents.last_time.as_ref().unwrap_or(&manifest.from)
    );
    let outside = format!(
        "left out {} that the instance sent from outside the period: it ignored the filter, or read the times in \
         another zone than UTC, and then one end of the period is missing",
        count(cursor.outside_filter, "row")
    );
    let warnings = [
        (*hidden_rows > 0, hidden.as_str()),
        (cursor.outside_filter > 0, outside.as_str()),
        (cursor.total.is_none(), "the instance does not count rows, so some that access rules hide may go unnoticed"),
        (cursor.end_is_guessed, open_end.as_str()),
        (contents.lacks_users, "the user may not read the column user, so the log cannot be cut or filtered by user"),
        (!has_ended, "the period had not ended, so its last cascades may be missing or cut short"),
        (rows + hidden_rows == 0, "the period has no rows: check that it is in UTC, and that the tables are audited"),
    ];
    warnings.map(|(applies, warning)| applies.then(|| warning.to_owned())).into_iter().flatten()
}
