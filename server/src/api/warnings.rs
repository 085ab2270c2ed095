//! Says what a request asked for in vain. It is still answered, since programs may send parameters of their own.

use std::{collections::HashMap, sync::LazyLock};

use axum::{
    body::{Body, to_bytes},
    extract::{FromRequestParts, MatchedPath, Request, State},
    http::{HeaderValue, Method, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use cascadeboard_board::{Error, Urls};
use cascadeboard_model::{ViewQuery, quoted};
use indexmap::IndexMap;
use serde_json::value::{RawValue, to_raw_value};

use crate::{
    problem::Problem,
    state::{AppState, RequestContext},
};

/// For answers that are not JSON. It is sent once for each warning.
const HEADER: &str = "cascadeboard-warning";
/// Proxies refuse long headers.
const MOST_HEADERS: usize = 5;

/// The query parameters of each route that reads, as the OpenAPI document gives them.
static PARAMETERS: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
    let document = serde_json::to_value(super::document(&Urls::default())).unwrap_or_default();
    let of_path = |(path, item): (&String, &serde_json::Value)| {
        let parameters = item.get("get")?["parameters"].as_array().into_iter().flatten();
        let names = parameters.filter(|one| one["in"] == "query").filter_map(|one| one["name"].as_str());
        Some((path.clone(), names.map(Into::into).collect()))
    };
    document["paths"].as_object().into_iter().flatten().filter_map(of_path).collect()
});

pub async fn add(State(state): State<AppState>, request: Request, next: Next) -> Response {
    let is_read = request.method() == Method::GET && request.uri().query().is_some();
    let route =
        request.extensions().get::<MatchedPath>().filter(|route| is_read && route.as_str().starts_with(super::PREFIX));
    let Some(known) = route.and_then(|route| PARAMETERS.get(route.as_str())) else { return next.run(request).await };
    let (mut head, body) = request.into_parts();
    let context = RequestContext::from_request_parts(&mut head, &state).await;
    let response = next.run(Request::from_parts(head, body)).await;
    match context {
        Ok(context) if response.status().is_success() => with_warnings(response, warnings(&context, known)).await,
        _ => response,
    }
}

fn warnings(context: &RequestContext, known: &[String]) -> Vec<String> {
    let known: Vec<_> = known.iter().map(String::as_str).collect();
    let ignored = context.params.keys_besides(&known).into_iter();
    let mut warnings: Vec<_> =
        ignored.map(|key| format!("this route has no parameter {}, and ignores it", quoted(key))).collect();
    let benchmarks = context.board().benchmarks();
    let benchmark = benchmarks.iter().find(|benchmark| benchmark.row.slug == context.segment("b"));
    if let Some((benchmark, view)) =
        benchmark.zip(context.query::<ViewQuery>().ok()).filter(|_| known.contains(&"label"))
    {
        let unused = benchmark.unused_labels(&view).into_iter();
        warnings.extend(unused.map(|label| format!("nothing has the label {}, so it matches nothing", quoted(label))));
    }
    warnings
}

async fn with_warnings(response: Response, warnings: Vec<String>) -> Response {
    if warnings.is_empty() {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let values = warnings.iter().take(MOST_HEADERS).map(|warning| warning.replace(|c: char| !c.is_ascii(), "?"));
    values
        .filter_map(|value| HeaderValue::try_from(value).ok())
        .for_each(|value| _ = head.headers.append(HEADER, value));
    if head.headers.get(header::CONTENT_TYPE).is_none_or(|media_type| media_type != "application/json") {
        return Response::from_parts(head, body);
    }
    let json = match to_bytes(body, usize::MAX).await {
        Ok(json) => json,
        Err(error) => return Problem::from(Error::internal(error)).into_response(),
    };
    let json = with_more_warnings(&json, warnings).unwrap_or_else(|_| json.to_vec());
    head.headers.remove(header::CONTENT_LENGTH);
    Response::from_parts(head, Body::from(json))
}

/// The other members stay raw, since parsing them would respell their numbers. It fails unless `json` is an object.
fn with_more_warnings(json: &[u8], more: Vec<String>) -> serde_json::Result<Vec<u8>> {
    let mut members: IndexMap<String, &RawValue> = serde_json::from_slice(json)?;
    let own: Option<Vec<String>> = members.get("warnings").map(|own| serde_json::from_str(own.get())).transpose()?;
    let all = to_raw_value(&[own.unwrap_or_default(), more].concat())?;
    members.insert("warnings".into(), &all);
    serde_json::to_vec(&members)
}
