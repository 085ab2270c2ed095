//! Runs the files in `requests/`, and writes down the answers. A line is one of:
//!
//! | line | does |
//! |---|---|
//! | `[pages]` | writes what follows to the snapshot of that name |
//! | `/b/b?run={weak}` | gets that address as an admin; `{weak}` is the id of the run `weak` |
//! | `guest /sign-in` | gets it with no token |
//! | `from /b/b/compare` | gets it and writes nothing down, so as to follow one of its links |
//! | `follow /samples? tier=` | gets the last page's first link that has all those parts |
//! | `downloads` | gets every download that the last page offers |
//! | `$ leaderboard --benchmark b` | runs the command |

use std::collections::BTreeMap;

use serde_json::Value;

use super::{
    fixture::Fixture,
    in_snapshots,
    page_text::{PageText, with_sorted_query},
};
use crate::app::TestResponse;

const HEADERS: [&str; 4] = ["content-type", "content-disposition", "location", "cascadeboard-gate"];
const JSON_WIDTH: usize = 200;

/// The transcript of each section.
pub fn run(fixture: &Fixture, scripts: &[&str]) -> BTreeMap<String, String> {
    let mut client = Client { fixture, links: Vec::new() };
    let (mut transcripts, mut section) = (BTreeMap::<String, String>::new(), String::new());
    for script in scripts {
        let script = std::fs::read_to_string(in_snapshots(&format!("requests/{script}.txt"))).unwrap();
        for line in script.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match line.strip_prefix('[') {
                Some(name) => section = name.trim_end_matches(']').into(),
                None => *transcripts.entry(section.clone()).or_default() += &client.step(line),
            }
        }
    }
    transcripts
}

struct Client<'a> {
    fixture: &'a Fixture,
    /// Those of the last page.
    links: Vec<String>,
}

impl Client<'_> {
    fn step(&mut self, line: &str) -> String {
        let line = self.fixture.redactions.expand(line);
        match line.split_once(' ').unwrap_or((&line, "")) {
            ("guest", address) => self.record(&line, &self.fixture.app.get(address)),
            ("from", address) => {
                self.links = PageText::of(&self.fixture.get(address).expect(200).text).links;
                String::new()
            }
            ("follow", parts) => {
                let link = self.links.iter().find(|link| parts.split(' ').all(|part| link.contains(part)));
                let link = link.unwrap_or_else(|| panic!("cannot {line} in {:#?}", self.links)).clone();
                self.get(link.split('#').next().unwrap())
            }
            ("downloads", "") => {
                let offered: Vec<_> = self.links.iter().filter(|link| link.contains("download=")).cloned().collect();
                offered.iter().map(|link| self.get(link)).collect()
            }
            ("$", arguments) => self.record(&line, &self.fixture.app.cli(&arguments.split(' ').collect::<Vec<_>>())),
            _ => self.get(&line),
        }
    }

    fn get(&mut self, address: &str) -> String {
        self.record(&with_sorted_query(address), &self.fixture.get(address))
    }

    fn record(&mut self, request: &str, reply: &TestResponse) -> String {
        let header = |name: &str| reply.headers.get(name).map(|value| value.to_str().unwrap());
        let headers = HEADERS.iter().filter_map(|&name| {
            header(name).map(|value| if name == "location" { with_sorted_query(value) } else { value.into() })
        });
        let head: Vec<_> = [reply.status.to_string()].into_iter().chain(headers).collect();
        let body = match header("content-type").unwrap_or_default().split(';').next().unwrap() {
            "text/html" => {
                let page = PageText::of(&reply.text);
                self.links = page.links;
                page.text
            }
            "image/svg+xml" => PageText::of(&reply.text).text,
            "application/json" | "application/problem+json" => self.json_text(&reply.text),
            // A snapshot would not tell these from a plain line end, or from nothing.
            _ => reply.text.replace('\r', "␍").replace('\u{feff}', "{BOM}"),
        };
        self.fixture.redactions.redact(&format!("=== {request}\n{}\n{body}\n", head.join(" | ")))
    }

    /// Redacted first, so that the length of a float does not decide where lines break.
    fn json_text(&self, json: &str) -> String {
        let mut value: Value = serde_json::from_str(&self.fixture.redactions.redact(json)).unwrap();
        value.sort_all_objects();
        indented(&value, "") + "\n"
    }
}

/// JSON with each short value on one line.
fn indented(value: &Value, indent: &str) -> String {
    let (compact, deeper) = (value.to_string(), format!("{indent} "));
    let (open, items, close): (_, Vec<_>, _) = match value {
        Value::Array(items) if compact.len() > JSON_WIDTH => {
            ('[', items.iter().map(|item| indented(item, &deeper)).collect(), ']')
        }
        Value::Object(entries) if compact.len() > JSON_WIDTH => {
            ('{', entries.iter().map(|(key, item)| format!("{key:?}: {}", indented(item, &deeper))).collect(), '}')
        }
        _ => return compact,
    };
    format!("{open}\n{deeper}{}{close}", items.join(&format!(",\n{deeper}")))
}
