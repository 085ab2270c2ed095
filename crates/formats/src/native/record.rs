//! One line of a native file.

use cascadeboard_model::{Change, Extra, Prediction, Sample, Tags, Task, Text, WrittenAnswer, quoted};

use crate::{
    AnswerSpec, Warnings,
    answer::{Found, REPAIRED},
    change,
    error::ParseError,
    json::{self, Cursor, Node},
    limits,
    results::reply::{self, ModelReply},
    scalar,
    side::Side,
    unscored,
};

pub const SAMPLE_KEYS: [&str; 8] = ["world", "split", "trajectory", "step", "action", "state", "tier", "tags"];
pub const PREDICTION_KEYS: [&str; 10] = [
    "predicted",
    "output",
    "error",
    "trial",
    "repaired",
    "trace",
    "latency_ms",
    "input_tokens",
    "output_tokens",
    "cost_usd",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layout {
    /// Each line has the task's own key, such as `changes`.
    Single,
    /// Each line has `expected` and `predicted`.
    Combined,
}

pub fn sample(line: &[u8], layout: Layout, task: Task, warnings: &mut Warnings) -> Result<Sample, ParseError> {
    let combined = layout == Layout::Combined;
    let (list, shown) =
        if combined && task.scores_changes() { ("expected", "\"expected\"") } else { ("changes", "\"changes\"") };
    json::parse(line, warnings, |cursor| {
        let mut sample = Sample::default();
        let (mut id, mut changes, mut tier) = (None, None, None);
        cursor.object("the record", |cursor, key| {
            match key.as_str() {
                "id" => once(&mut id, "id", cursor.optional_text()?)?,
                name if name == list => once(&mut changes, list, Some(change::read_list(cursor, shown, Side::Truth)?))?,
                "changes" => return Err(changes_in_combined()),
                "world" => sample.world = label(cursor)?,
                "split" => sample.split = label(cursor)?,
                "trajectory" => sample.trajectory = label(cursor)?,
                "step" => sample.step = scalar::count("step", &cursor.text()?)?,
                "tier" => tier = scalar::tier(&cursor.text()?)?,
                "tags" => sample.tags = tags(cursor)?,
                "action" => sample.action = cursor.optional_json()?,
                "state" => sample.state = cursor.optional_json()?,
                name if combined && PREDICTION_KEYS.contains(&name) => cursor.skip()?,
                _ => _ = sample.extra.insert(key, cursor.json()?),
            }
            Ok(())
        })?;
        sample.id = required_id(id, &sample.extra)?;
        sample.read_as(task);
        if !task.scores_changes() {
            changes.get_or_insert_default();
            if combined {
                let lacks = || {
                    ParseError::new(
                        format!("sample {} has no \"expected\"", quoted(&sample.id)),
                        "give every line its truth",
                    )
                };
                let truth = sample.extra.remove("expected").ok_or_else(lacks)?;
                sample.set_truth(task, truth);
            }
        }
        sample.changes = changes.ok_or_else(|| {
            let is_prediction = ["output", "error"].iter().any(|key| sample.extra.contains_key(*key));
            let help = match is_prediction {
                true => "it looks like a prediction: import a run with `import run`".into(),
                false => format!("list what changed; {shown}: [] says that nothing did; for another task, pass --task"),
            };
            ParseError::new(format!("sample {} has no {shown}", quoted(&sample.id)), help)
        })?;
        change::default_tier(&mut sample.changes, tier);
        Ok(sample)
    })
}

/// One, unless its `output` is a response with several choices.
pub fn predictions(
    line: &[u8],
    layout: Layout,
    spec: &AnswerSpec,
    warnings: &mut Warnings,
) -> Result<Vec<Prediction>, ParseError> {
    let combined = layout == Layout::Combined;
    let (list, shown) = if combined { ("predicted", "\"predicted\"") } else { ("changes", "\"changes\"") };
    let (is_cascade, answer_key) = (spec.task.scores_changes(), spec.task.answer_key());
    let (mut prediction, changes, trial) = json::parse(line, warnings, |cursor| {
        let mut prediction = Prediction::default();
        let (mut id, mut changes, mut trial) = (None, None, None);
        cursor.object("the record", |cursor, key| {
            match key.as_str() {
                "id" => once(&mut id, "id", cursor.optional_text()?)?,
                name if name == list && cursor.skip_null()? => {}
                "predicted" if combined && !is_cascade => {
                    prediction.answer = Some(WrittenAnswer::new(spec.task, cursor.json()?))
                }
                name if combined && !is_cascade && (name == "changes" || name == answer_key) => cursor.skip()?,
                name if name == list && cursor.peek()? == jiter::Peek::String => {
                    once(&mut changes, list, Some(list_in_string(cursor, shown)?))?;
                    prediction.repaired = true;
                }
                name if name == list => {
                    once(&mut changes, list, Some(change::read_list(cursor, shown, Side::Prediction)?))?
                }
                "changes" => return Err(changes_in_combined()),
                "error" => prediction.error = error(cursor)?,
                "output" => prediction.output = cursor.optional_text()?.map(Into::into),
                "repaired" => prediction.repaired |= scalar::switch("repaired", &cursor.text()?)?,
                "trace" => prediction.trace = cursor.optional_json()?,
                "trial" => trial = scalar::count("trial", &cursor.text()?)?,
                "latency_ms" => prediction.usage.latency_ms = scalar::figure(&key, &cursor.text()?)?,
                "cost_usd" => prediction.usage.cost_usd = scalar::figure(&key, &cursor.text()?)?,
                "input_tokens" => prediction.usage.input_tokens = scalar::count(&key, &cursor.text()?)?,
                "output_tokens" => prediction.usage.output_tokens = scalar::count(&key, &cursor.text()?)?,
                name if combined && (name == "expected" || SAMPLE_KEYS.contains(&name)) => cursor.skip()?,
                _ => _ = prediction.extra.insert(key, cursor.json()?),
            }
            Ok(())
        })?;
        prediction.id = required_id(id, &prediction.extra)?;
        Ok((prediction, changes, trial))
    })?;
    prediction.trial = trial.unwrap_or(1);
    let has_only_output = changes.is_none()
        && prediction.answer.is_none()
        && !prediction.failed()
        && !prediction.extra.contains_key(answer_key);
    // Choices that were numbered beside the file's own trials could take their numbers.
    if has_only_output
        && trial.is_none()
        && let Some(trials) = choices_as_trials(&mut prediction, spec, warnings)?
    {
        return Ok(trials);
    }
    answered(prediction, changes, spec, warnings).map(|prediction| vec![prediction]).map_err(|id| {
        let shown = if combined { shown.into() } else { format!("\"{answer_key}\"") };
        let empty = spec.task.empty_answer_means().map(|meaning| format!("; {shown}: [] {meaning}"));
        let help = format!("give one of them{}", empty.unwrap_or_default());
        ParseError::new(format!("the prediction for {} has no {shown}, \"output\" or \"error\"", quoted(&id)), help)
    })
}

/// `None` unless the line's `output` has several. The first takes the line's trace and unknown keys.
fn choices_as_trials(
    line: &mut Prediction,
    spec: &AnswerSpec,
    warnings: &mut Warnings,
) -> Result<Option<Vec<Prediction>>, ParseError> {
    let response = line.output.as_deref().filter(|output| output.contains("choices")).and_then(Found::parsed);
    let Some(response) = response.map(|found| found.value) else { return Ok(None) };
    let choices = Node::of(&response).get("choices");
    if !choices.items().nth(1).is_some_and(|second| second.get("message").is_object()) {
        return Ok(None);
    }
    limits::check_generations(choices)?;
    let trial =
        |choice| Prediction { id: line.id.clone(), ..ModelReply::of_choice(choice).into_prediction(spec, warnings) };
    let mut trials: Vec<_> = choices.items().map(trial).collect();
    (trials[0].trace, trials[0].extra) = (line.trace.take(), std::mem::take(&mut line.extra));
    Ok(Some(reply::as_trials(trials, 1, line.usage)))
}

/// A model's tool call may give its list as a string, which a script then copies as it is.
fn list_in_string(cursor: &mut Cursor, shown: &str) -> Result<Vec<Change>, ParseError> {
    let given = cursor.json()?;
    let list = Found::in_string(Node::of(&given)).map_or(given, |found| found.value);
    cursor.warn(REPAIRED);
    Node::of(&list).read(&mut Warnings::default(), |cursor| change::read_list(cursor, shown, Side::Prediction))
}

/// Gives a prediction its listed answer, or else the one in its output. The error is the id of one that says nothing.
pub fn answered(
    mut prediction: Prediction,
    changes: Option<Vec<Change>>,
    spec: &AnswerSpec,
    warnings: &mut Warnings,
) -> Result<Prediction, Text> {
    prediction.read_as(spec.task);
    if let Some(answer) = prediction.answer.as_mut().filter(|answer| answer.parsed().is_err())
        && let Some(inner) = Found::in_string(Node::of(answer.json())).filter(|it| spec.task.read(&it.value).is_ok())
        && prediction.error.is_none()
    {
        (*answer, prediction.repaired) = (WrittenAnswer::new(spec.task, inner.value), true);
        warnings.add(REPAIRED);
    }
    if unscored::is_unscored(&prediction) && prediction.output.as_ref().is_none_or(|text| spec.check(text).is_err()) {
        return Ok(prediction);
    }
    let is_listed = if spec.task.scores_changes() {
        changes.is_some()
    } else {
        let answer = prediction.answer.as_mut().filter(|answer| answer.json().as_str() != "null");
        let is_given = answer.is_some();
        if let Some(answer) = answer.filter(|_| prediction.error.is_none()) {
            spec.respell(answer, warnings);
        }
        // Changes make it a cascade's answer, which the importer names as such.
        is_given || changes.as_ref().is_some_and(|changes| !changes.is_empty())
    };
    if is_listed || prediction.failed() {
        prediction.changes = changes.unwrap_or_default();
        return Ok(prediction);
    }
    // Only the reasons that are known to be bad count, since vLLM puts any stop string here and scripts their own words.
    let mut reasons = reply::STOP_KEYS.iter().filter_map(|key| prediction.extra.get(*key));
    if prediction.output.is_some()
        && let Some(cause) = reasons.find_map(|reason| reply::stopped_early(&reason.text()))
    {
        return Ok(Prediction { error: Some(cause), ..prediction });
    }
    let Some(text) = prediction.output.take() else { return Err(prediction.id) };
    let Prediction { changes, error, output, repaired, answer, .. } = answer_in_output(text, spec, warnings);
    prediction.answer = answer.or(prediction.answer);
    Ok(Prediction { changes, error, output, repaired, ..prediction })
}

/// A prediction with no id yet, from a model's text or from a provider's message that was stored whole.
pub fn answer_in_output(output: String, spec: &AnswerSpec, warnings: &mut Warnings) -> Prediction {
    let Some(reply) = ModelReply::stored_in(&output, warnings) else { return spec.prediction(output, warnings) };
    // An answer may have keys that a message has too.
    if reply.error.is_none() && reply.calls.iter().all(|call| call.name.is_empty()) && spec.check(&output).is_ok() {
        return spec.prediction(output, warnings);
    }
    Prediction { output: Some(output), ..reply.into_prediction(spec, warnings) }
}

pub fn tags(cursor: &mut Cursor) -> Result<Tags, ParseError> {
    let mut tags = Tags::new();
    if !cursor.skip_null()? {
        cursor.object("\"tags\"", |cursor, key| cursor.text().map(|value| _ = tags.insert(key, value)))?;
    }
    Ok(tags)
}

/// An empty world or trajectory must not become a cluster of its own.
fn label(cursor: &mut Cursor) -> Result<Option<Text>, ParseError> {
    Ok(cursor.optional_text()?.filter(|text| !text.is_empty()))
}

fn error(cursor: &mut Cursor) -> Result<Option<String>, ParseError> {
    Ok(cursor.optional_json()?.and_then(|value| Node::of(&value).error().map(Node::text)))
}

fn once<T>(slot: &mut Option<T>, key: &str, value: Option<T>) -> Result<(), ParseError> {
    match std::mem::replace(slot, value) {
        Some(_) => Err(ParseError::new(format!("\"{key}\" is given twice"), "keep one")),
        None => Ok(()),
    }
}

fn required_id(id: Option<Text>, extra: &Extra) -> Result<Text, ParseError> {
    id.filter(|id| !id.is_empty()).ok_or_else(|| {
        match ["run", "benchmark"].iter().find(|key| extra.contains_key(**key)) {
            Some(kind) => ParseError::new(
                format!("the record has no \"id\", and only a file's first line can describe a {kind}"),
                "if files were joined, import each by itself",
            ),
            None => ParseError::new("the record has no \"id\"", "give each record the id of its sample"),
        }
    })
}

fn changes_in_combined() -> ParseError {
    ParseError::new(
        "the record has \"changes\", in a file whose first has \"expected\"",
        "call the truth \"expected\" and the answer \"predicted\" on every line",
    )
}

/// Another format's keys, as unknown keys. One that a native line has a meaning for is renamed, to survive an export.
pub fn kept<'j>(members: impl Iterator<Item = (Text, Node<'j>)>) -> Extra {
    members.map(|(key, value)| (unreserved(key), value.to_json())).collect()
}

pub fn unreserved(key: Text) -> Text {
    let mut reserved = ["id", "changes", "expected"].iter().chain(&SAMPLE_KEYS).chain(&PREDICTION_KEYS);
    if reserved.any(|name| *name == key) { format!("source_{key}").into() } else { key }
}
