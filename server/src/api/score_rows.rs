//! Every score of a view, streamed.

use std::io::{self, Write};

use cascadeboard_board::{
    Result,
    questions::{ScoreRows, ScoreValue},
};
use cascadeboard_model::{Keyword, ViewQuery, keywords, query};
use cascadeboard_present::table::{TextFormat, escape_formula};
use serde::Serializer;
use utoipa_axum::routes;

use super::{
    ApiResult,
    extract::{ApiQuery, BenchmarkSegment},
    streaming::{JSON_LINES, attachment},
};
use crate::{
    auth::{Clearance, Routes},
    operations::client_address::ClientAddress,
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new().operation(Clearance::Share, routes!(scores))
}

keywords! {
    #[derive(Default)]
    pub enum RowFormat {
        #[default]
        Csv = "csv",
        JsonLines = "jsonl",
    }
}

query! {
    pub struct ScoresQuery {
        /// The default is `csv`.
        format: RowFormat,
        view: ViewQuery,
    }
}

/// A row for each run and sample of the view, with every metric, the sample's keys and tags, and the usage.
#[utoipa::path(get, path = "/benchmarks/{b}/scores", tag = "scores", params(BenchmarkSegment, ScoresQuery),
    responses((status = 200, content((String = "text/csv"), (String = "application/x-ndjson")))))]
async fn scores(context: RequestContext, client: ClientAddress, ApiQuery(query): ApiQuery<ScoresQuery>) -> ApiResult {
    let (permit, ScoresQuery { format, view }) = (context.state.exports.admit(client).await?, query);
    let (slug, rows) = context
        .blocking(move |context| Ok((context.benchmark()?.row.slug.clone(), context.scope(&view)?.score_rows()?)))
        .await?;
    let file_name = format!("{slug}-scores.{}", format.key());
    Ok(match format {
        RowFormat::Csv => {
            attachment(permit, &file_name, TextFormat::Csv.media_type(), move |out| write_csv(&rows, out))
        }
        RowFormat::JsonLines => attachment(permit, &file_name, JSON_LINES, move |out| write_json_lines(&rows, out)),
    })
}

fn write_csv(rows: &ScoreRows, out: impl Write) -> Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(rows.columns.iter().map(|name| escape_formula(name))).map_err(io::Error::from)?;
    let field = |value: &ScoreValue| match value {
        ScoreValue::Missing => String::new(),
        ScoreValue::Text(text) => escape_formula(text),
        ScoreValue::Whole(number) => number.to_string(),
        ScoreValue::Number(number) => number.to_string(),
    };
    rows.write(|row| Ok(csv.write_record(row.iter().map(field)).map_err(io::Error::from)?))?;
    Ok(csv.flush()?)
}

fn write_json_lines(rows: &ScoreRows, mut out: impl Write) -> Result<()> {
    rows.write(|row| {
        serde_json::Serializer::new(&mut out).collect_map(rows.columns.iter().zip(row)).map_err(io::Error::from)?;
        Ok(out.write_all(b"\n")?)
    })
}
