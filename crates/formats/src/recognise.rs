//! Telling what one file is from its content.

use crate::{
    Format, LocatedError, Options,
    fault::ParseError,
    json::{Node, Outline, inside, surveyed},
    source::{Meter, Source},
    table::{self, TableFormat},
};

#[derive(Clone)]
pub enum Kind {
    Native,
    Wow,
    WowConstraintResults,
    ActionJudge,
    Table(TableFormat),
    InspectJson,
    /// With the members of the zip.
    InspectEval(Vec<Source>),
    LmEval,
    OpenAiBatch,
    AnthropicBatch,
    /// A zip of no format of its own, with its members.
    Zip(Vec<Source>),
}

/// What people hand in by mistake, by how it starts: (offset, bytes, what it is, the way out).
const FOREIGN: [(usize, &[u8], &str, &str); 13] = [
    (0, b"%PDF-", "a PDF", EXPORT),
    (0, b"\x89PNG", "an image", EXPORT),
    (0, b"\xFF\xD8\xFF", "an image", EXPORT),
    (0, b"PAR1", "a Parquet file", EXPORT),
    (0, b"ARROW1", "an Arrow file", EXPORT),
    (0, b"SQLite format 3", "an SQLite database", EXPORT),
    (0, b"\xFF\xFE\0\0", "UTF-32 text", "save it as UTF-8"),
    (0, b"\0\0\xFE\xFF", "UTF-32 text", "save it as UTF-8"),
    (0, b"\xFD7zXZ", "an xz archive", REPACK),
    (0, b"7z\xBC\xAF", "a 7z archive", REPACK),
    (0, b"Rar!", "a RAR archive", REPACK),
    (4, b"1AY&SY", "a bzip2 archive", REPACK),
    (257, b"ustar", "a tar archive", REPACK),
];
const EXPORT: &str = "give the data as JSON Lines, JSON, CSV, Excel or XML";
const REPACK: &str = "unpack it, or pack it as zip, gzip or zstd";

pub fn recognise(source: &Source, meter: &Meter, options: &Options) -> Result<Kind, LocatedError> {
    let refused = |cause: &str, help| Err(ParseError::new(cause, help).at(source.place()));
    let head = source.head(meter, 512)?;
    let starts = |offset: usize, magic| head.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    if let Some((.., what, help)) = FOREIGN.iter().find(|(offset, magic, ..)| starts(*offset, magic)) {
        return refused(&format!("this is {what}, which cannot be imported"), *help);
    }
    if starts(0, b"PK\x03\x04") || starts(0, b"PK\x05\x06") {
        return zip(source, meter);
    }
    if starts(0, b"\xD0\xCF\x11\xE0") {
        return Ok(Kind::Table(TableFormat::Xls));
    }
    source.refuse_bomb(meter)?;
    let mut stream = source.open(&meter.aside())?;
    let text = stream.fill()?;
    let is_all = text.len() < 1024;
    match text.trim_ascii_start() {
        [] if is_all => refused("the file is empty", "check that the program that wrote it finished"),
        [] | [b'{' | b'[', ..] => json(source, meter, options),
        [b'<', ..] => Ok(Kind::Table(TableFormat::Xml)),
        [b'`', b'`', b'`', ..] => refused("the file starts with a Markdown code fence", "remove the lines with ```"),
        text @ [b'/' | b'#', ..]
            if text
                .split(|&byte| byte == b'\n')
                .take(20)
                .any(|line| line.starts_with(b"{") || line.starts_with(b"[")) =>
        {
            refused("the file starts with a comment, which JSON does not allow", "remove the comment")
        }
        text if text.iter().take(1024).filter(|byte| matches!(byte, 0..9 | 14..27)).count()
            > text.len().min(1024) / 25 =>
        {
            refused("this is a binary file of no known format", EXPORT)
        }
        _ if matches!(options.format, None | Some(Format::Table | Format::ServiceNow)) => {
            Ok(Kind::Table(TableFormat::Delimited))
        }
        _ => json(source, meter, options),
    }
}

fn zip(source: &Source, meter: &Meter) -> Result<Kind, LocatedError> {
    let members = source.members(meter)?;
    let has = |name: &str| members.iter().any(|member| member.name == name);
    if has("xl/workbook.xml") {
        Ok(Kind::Table(TableFormat::Xlsx))
    } else if has("_journal/start.json")
        || (has("header.json") && members.iter().any(|member| member.name.starts_with("samples/")))
    {
        Ok(Kind::InspectEval(members))
    } else if has("[Content_Types].xml") || has("mimetype") {
        Err(ParseError::new("this is an office document, but not an .xlsx workbook", "save it as .xlsx or CSV")
            .at(source.place()))
    } else {
        Ok(Kind::Zip(members))
    }
}

fn json(source: &Source, meter: &Meter, options: &Options) -> Result<Kind, LocatedError> {
    let outline = Outline::of(source, meter)?;
    let rows = || Kind::Table(TableFormat::Json(["result", "records"].into_iter().find(|key| outline.has_list(key))));
    let has_any = |keys: &[&str]| keys.iter().any(|key| outline.has(key));
    let refused = |cause, help| Err(ParseError::new(cause, help).at(source.place()));
    let is_constraint_results = || {
        let is_result = |result| Node::of(&result).get("gt_answer_idxs").present().is_some();
        let has_results = || Ok::<_, LocatedError>(surveyed(inside(source, &meter.aside(), "results")?).any(is_result));
        Ok::<_, LocatedError>(outline.has("gt_answer_idxs") || (outline.has_list("results") && has_results()?))
    };
    Ok(match options.format {
        Some(Format::Native) => Kind::Native,
        Some(Format::Wow) if is_constraint_results()? => Kind::WowConstraintResults,
        Some(Format::Wow) => Kind::Wow,
        Some(Format::ActionJudge) if outline.has("sample_id") || source.name.contains(".jsonl") => Kind::ActionJudge,
        Some(Format::ActionJudge) => Kind::Native,
        Some(Format::ServiceNow | Format::Table) => rows(),
        Some(Format::Inspect) => Kind::InspectJson,
        Some(Format::LmEval) => Kind::LmEval,
        Some(Format::OpenAiBatch) => Kind::OpenAiBatch,
        Some(Format::AnthropicBatch) => Kind::AnthropicBatch,
        None if outline.has("id") && has_any(&["changes", "expected"]) => Kind::Native,
        None if outline.has("custom_id") && outline.has("result") => Kind::AnthropicBatch,
        None if outline.has("custom_id") && has_any(&["response", "error"]) && !outline.has("output") => {
            Kind::OpenAiBatch
        }
        None if outline.has("custom_id") && has_any(&["body", "params"]) => {
            return refused("these are a batch's requests, not its results", "import the batch's output");
        }
        None if outline.has("filtered_resps") => Kind::LmEval,
        None if table::names_a_change(outline.keys(), options) => Kind::Table(TableFormat::Json(None)),
        None if outline.has("sample_id") && has_any(&["gold_action_type", "pred_action_type"]) => Kind::ActionJudge,
        None if has_any(&["id", "run", "benchmark"]) => Kind::Native,
        None if outline.has("sample_id") && outline.has("content") => Kind::ActionJudge,
        None if is_constraint_results()? => Kind::WowConstraintResults,
        None if outline.has_list("predictions")
            && (has_any(&["trajectory_file", "task_name"]) || source.name.contains("_action_predictions")) =>
        {
            Kind::Wow
        }
        None if has_any(&["audits", "ground_truth_state", "predicted_states", "prediction_info"]) => Kind::Wow,
        None if outline.has_list("result") || outline.has_list("records") => rows(),
        None if has_any(&["eval", "samples"]) => Kind::InspectJson,
        None if outline.has("results") && outline.has("configs") => {
            return refused(
                "this is lm-evaluation-harness's summary, which holds no answers",
                "run it with --log_samples, and import samples_*.jsonl",
            );
        }
        None if outline.has("error") && outline.has("status") => {
            return refused(
                "this is an API's error message, not an export",
                "read the message in the file, and export again",
            );
        }
        None => Kind::Native,
    })
}
