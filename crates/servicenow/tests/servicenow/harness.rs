//! A small instance, and a pull from it that never waits.

use std::{
    fs,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use cascadeboard_servicenow::{Client, Credentials, Error, InstanceUrl, Notice, Period, Pull, Pulled};
use cascadeboard_testing::servicenow::{Faults, Instance, PASSWORD, Row, StandIn, USERNAME, row};
use serde_json::Value;
use tempfile::TempDir;

pub type Variables<'a> = &'a [(&'a str, &'a str)];

pub const BASIC: Variables = &[("SERVICENOW_USERNAME", USERNAME), ("SERVICENOW_PASSWORD", PASSWORD)];
pub const DAY: &str = "2026-03-02";

pub fn id(number: usize) -> String {
    format!("{number:032}")
}

/// Three rows share each second, from 09:00:00.
pub fn audit_row(number: usize) -> Row {
    let time = format!("{DAY} 09:00:{:02}", number / 3);
    let mut change =
        row([("tablename", "incident"), ("fieldname", "state"), ("oldvalue", "hibernating"), ("newvalue", "é\n\"")]);
    change.extend(row([("sys_id", &id(number)), ("sys_created_on", &time), ("documentkey", "d"), ("user", "ann")]));
    change
}

/// Its log has the rows 0 to 99, stored out of order.
pub fn instance(faults: Faults) -> Instance {
    let mut instance = Instance { faults, ..Instance::default() };
    instance.tables.insert("sys_audit".into(), (0..100).map(|number| audit_row(number * 37 % 100)).collect());
    instance.add("sys_db_object", row([("name", "incident"), ("super_class", "")]));
    instance
        .tables
        .extend(["sys_script", "sys_dictionary", "sys_choice", "contract_sla"].map(|name| (name.into(), Vec::new())));
    instance
}

pub fn client(stand_in: &StandIn, variables: Variables) -> Client {
    let variable = |name: &str| variables.iter().find(|(own, _)| *own == name).map(|(_, value)| value.to_string());
    let (url, credentials) = (InstanceUrl::parse(&stand_in.url()), Credentials::from_variables(variable));
    // This agent would follow redirects.
    Client::new(ureq::Agent::new_with_defaults(), url.unwrap(), credentials.unwrap()).with_sleep(|_| ())
}

pub struct Out {
    folder: TempDir,
    notices: Arc<Mutex<Vec<Notice>>>,
}

impl Out {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), notices: Arc::default() }
    }

    pub fn pull(&self, stand_in: &StandIn) -> Result<Pulled, Error> {
        self.pull_with(stand_in, BASIC, [DAY, DAY])
    }

    /// In pages of ten rows.
    pub fn pull_with(&self, stand_in: &StandIn, variables: Variables, [from, to]: [&str; 2]) -> Result<Pulled, Error> {
        let notices = self.notices.clone();
        let client =
            client(stand_in, variables).with_listener(move |notice| notices.lock().unwrap().push(notice.clone()));
        Pull { client: &client, period: Period::parse(from, to)?, out: self.folder.path(), page_size: 10 }.run(|_| ())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.folder.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn manifest(&self) -> Value {
        serde_json::from_str(&self.read("pull.json")).unwrap()
    }

    pub fn rows(&self) -> Vec<Row> {
        self.read("sys_audit.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn notices(&self) -> Vec<Notice> {
        self.notices.lock().unwrap().clone()
    }

    #[track_caller]
    pub fn assert_has(&self, numbers: impl IntoIterator<Item = usize>) {
        let expected: Vec<_> = numbers.into_iter().map(audit_row).collect();
        assert_eq!(self.rows(), expected);
        assert_eq!((&self.manifest()["rows"], &self.manifest()["complete"]), (&expected.len().into(), &true.into()));
        assert_eq!(self.files(), ["configuration.json", "pull.json", "sys_audit.jsonl"]);
    }
}

#[track_caller]
pub fn assert_says(outcome: Result<Pulled, Error>, words: &str) {
    let error = outcome.unwrap_err();
    let said = format!("{error}; {}", error.help());
    assert!(said.contains(words) && !format!("{said} {error:?}").contains("zq"), "{said}");
}
