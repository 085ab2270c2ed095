//! A log's header and its samples, in either container.

use cascadeboard_model::{Json, quoted};

use crate::{
    LocatedError,
    batching::RawRecord,
    json::{self, Node, RawRecords},
    probe::{Container, Probe},
    reader::Recognised,
    source::{Meter, Source},
};

const HEADER: &str = "header.json";
/// Stands for the header in the log of an evaluation that has not finished.
const JOURNAL_START: &str = "_journal/start.json";

pub fn is_eval(members: &[Source]) -> bool {
    let has = |name: &str| members.iter().any(|member| member.name == name);
    has(JOURNAL_START) || (has(HEADER) && members.iter().any(|member| member.name.starts_with("samples/")))
}

pub struct Log<'a> {
    pub file: &'a Probe,
    eval: Json,
}

impl<'a> Log<'a> {
    pub fn open(input: &'a Recognised) -> Result<Self, LocatedError> {
        let (file, meter) = (input.first_file(), &input.meter);
        let Some(eval) = described(file, "eval")? else {
            let help = "our own format has one record a line, or one list of them, with nothing around it";
            return Err(file.refusal("this is not an Inspect log: it has no \"eval\"", help));
        };
        let status = described(file, "status")?.map_or_else(|| "started".into(), |status| status.text());
        if status != "success" {
            let status = quoted(&status);
            meter.warn(&format!("the evaluation did not finish (its status is {status}), so samples may be absent"));
        }
        let log = Self { file, eval };
        if log.samples(&meter.aside())?.next().is_none() {
            return Err(file.refusal("the log holds no samples", "run the evaluation again, with its samples logged"));
        }
        Ok(log)
    }

    pub fn eval(&self) -> Node<'_> {
        Node::of(&self.eval)
    }

    pub fn samples(&self, meter: &Meter) -> Result<RawRecords, LocatedError> {
        let Container::Zip(members) = &self.file.container else {
            return json::inside(&self.file.source, meter, "samples");
        };
        let (members, meter) = (members.clone(), meter.clone());
        let samples =
            members.into_iter().filter(|member| member.name.starts_with("samples/") && member.name.ends_with(".json"));
        Ok(Box::new(samples.map(move |member| Ok(RawRecord::of_bytes(member.place(), member.read(&meter)?)))))
    }
}

/// The header's value for `key`.
fn described(log: &Probe, key: &str) -> Result<Option<Json>, LocatedError> {
    let header = match &log.container {
        Container::Zip(members) => {
            [HEADER, JOURNAL_START].iter().find_map(|name| members.iter().find(|member| member.name == *name))
        }
        _ => Some(&log.source),
    };
    header.map_or(Ok(None), |header| json::member(header, &log.meter, key))
}
