//! The constraint task's benchmark: a folder for each trajectory, with `trajectory.json` and `answer.json`.

use cascadeboard_model::{Change, Json, Sample, Task, Violation, WrittenAnswer, quoted};
use serde::Serialize;

use super::{
    policies::{self, Policies},
    step::{action, audits},
    violations,
};
use crate::{
    Format, LocatedError, Reading, Warnings,
    batching::{RawRecord, in_batches},
    change,
    error::ParseError,
    json::{self, Node},
    limits,
    side::Side,
    source::{CASE_FILES, Listing, Meter, Source},
};

const RESTORE: &str = "restore the file";

/// The folder that a listed file is in, if the file is one of a case's two.
fn case_of(file: &Source) -> Option<&str> {
    let (folder, name) = file.name.rsplit_once('/').unwrap_or(("", &file.name));
    CASE_FILES.contains(&name).then_some(folder)
}

pub fn are_in(listing: &Listing) -> bool {
    let has = |name: &str| listing.files.iter().any(|file| file.name == name);
    CASE_FILES.into_iter().all(has)
        || listing.files.iter().any(|file| case_of(file).is_some_and(|case| !case.is_empty()))
}

pub fn samples(listing: &Listing, meter: &Meter) -> Reading<Sample> {
    let files: Vec<_> = listing.files.iter().filter(|file| case_of(file).is_some()).cloned().collect();
    let cases: Vec<_> = files.chunk_by(|left, right| case_of(left) == case_of(right)).map(<[_]>::to_vec).collect();
    let (reading, whole) = (meter.clone(), listing.folder.clone().unwrap_or_else(|| "trajectory".into()));
    let policies = named_policies(&files, &whole, meter);
    let listed = (!policies.is_empty()).then(|| (policies::KEY.into(), Json::of(&policies)));
    let raw_records = cases.into_iter().map(move |files| {
        let id = case_of(&files[0]).filter(|folder| !folder.is_empty()).unwrap_or(&whole).to_owned();
        let contents = files.iter().map(|file| Ok((file.clone(), file.read(&reading)?)));
        let contents = contents.collect::<Result<Vec<_>, LocatedError>>()?;
        let bytes = contents.iter().map(|(_, content)| content.len()).sum();
        Ok(RawRecord { place: files[0].place(), bytes, body: (id, contents) })
    });
    let batches = in_batches(meter, raw_records, move |case, warnings| sample(case, &policies, warnings));
    let mut reading = Reading::new(Format::Wow, batches);
    reading.header.benchmark.extra.extend(listed);
    (reading.header.benchmark_name, reading.header.task) = (listing.folder.clone(), Some(Task::Constraint));
    reading
}

fn named_policies(files: &[Source], whole: &str, meter: &Meter) -> Policies {
    let named = |file: &Source| {
        let number = Policies::number_of(case_of(file).filter(|folder| !folder.is_empty()).unwrap_or(whole))?;
        // A broken answer is reported when its case is read.
        Some((number, Node::of(&json::member(file, meter, "policy_name").ok()??).filled()?))
    };
    files.iter().filter(|file| file.name.ends_with("answer.json")).filter_map(named).collect()
}

/// An answer numbers its policies, names them, or both.
fn violations_in(answer: Node, policies: &Policies) -> Result<Vec<Violation>, ParseError> {
    let indices = answer.get("invalid_action_idxs").or(answer.get("invalid_action_idx"));
    let paired =
        |given| violations::paired(indices, given, Side::Truth).map_err(|cause| ParseError::new(cause, RESTORE));
    let (numbers, names) = (answer.get("invalid_policy_nums"), answer.get("invalid_policy_names"));
    if numbers.present().is_none() {
        return paired(names.or(answer.get("policy_name")));
    }
    let numbered = paired(numbers)?;
    match numbered.iter().find(|violation| policies.name(&violation.policy).is_none()) {
        None => Ok(policies.named(numbered)),
        Some(_) if names.present().is_some() => paired(names),
        Some(unknown) => Err(ParseError::new(
            format!(
                "no folder names policy {}: policy N is the \"policy_name\" of constraint<N+1>",
                quoted(&unknown.policy)
            ),
            "import the folder that has all the cases",
        )),
    }
}

fn sample(
    (id, files): (String, Vec<(Source, Vec<u8>)>),
    policies: &Policies,
    warnings: &mut Warnings,
) -> Result<Sample, LocatedError> {
    let mut read = |name: &str| {
        let found = files.iter().find(|(file, _)| file.name.ends_with(name));
        let (file, content) = found
            .ok_or_else(|| ParseError::new(format!("there is no {name} beside it"), RESTORE).at(files[0].0.place()))?;
        json::compact(content, warnings).map(|json| (file, json)).map_err(|error| error.at(file.place()))
    };
    // A perturbed trajectory breaks no policy, and needs no answer to say so.
    let is_lawful =
        id.starts_with("perturbed_trajectory_") && !files.iter().any(|(file, _)| file.name.ends_with("answer.json"));
    let answer = if is_lawful { None } else { Some(read("answer.json")?) };
    let (trajectory_file, trajectory) = read("trajectory.json")?;
    let steps = steps(Node::of(&trajectory), warnings).map_err(|error| error.at(trajectory_file.place()))?;
    let broken = match answer {
        Some((file, answer)) => violations_in(Node::of(&answer), policies).map_err(|error| error.at(file.place()))?,
        None => Vec::new(),
    };
    if steps.is_empty() {
        warnings.add(&format!("the trajectory {} is empty, and was kept as a sample with no steps", quoted(&id)));
    } else if broken.iter().any(|violation| violation.step as usize > steps.len()) {
        warnings.add(&format!("the answer of {} names a step past its trajectory's last", quoted(&id)));
    }
    let extra = [("steps".into(), Json::of(&steps))].into();
    let truth = Some(WrittenAnswer::new(Task::Constraint, Json::of(&broken)));
    Ok(Sample { id: id.into(), truth, extra, ..Sample::default() })
}

#[derive(Serialize)]
struct CaseStep {
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_response: Option<Json>,
    changes: Vec<Change>,
}

fn steps(trajectory: Node, warnings: &mut Warnings) -> Result<Vec<CaseStep>, ParseError> {
    if !trajectory.is_list() {
        return Err(ParseError::new("the file is not a list of steps", RESTORE));
    }
    limits::check_steps(trajectory)?;
    let step = |(number, step): (u32, Node)| {
        let changes = audits(step).read(warnings, |cursor| change::read_list(cursor, "\"audits\"", Side::Truth));
        let mut changes = changes.map_err(|error| error.within(format!("step {number}")))?;
        change::sort_by_checkpoint(&mut changes);
        let tool_response = step.get("tool_response").present().map(Node::to_json);
        Ok(CaseStep { action: step.get("action").present().map(action), tool_response, changes })
    };
    (1..).zip(trajectory.items()).map(step).collect()
}
