//! Typed extractors, whose rejections are problems like any other, and the description of the paths' segments.

use axum::{
    Json,
    extract::{FromRequest, FromRequestParts, Request},
    http::request::Parts,
};
use cascadeboard_board::Error;
use cascadeboard_model::{
    Query, QueryError, query,
    query::{QueryValue, ValueType},
    quoted, with_commas,
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use utoipa::{
    IntoParams,
    openapi::{
        ObjectBuilder, Required, Type,
        path::{Parameter, ParameterBuilder, ParameterIn},
    },
};

use crate::{
    problem::Problem,
    state::{AppState, RequestContext},
};

/// The query of a route under `/benchmarks/{b}`.
pub struct ApiQuery<Q>(pub Q);

impl<Q: Query + Send> FromRequestParts<AppState> for ApiQuery<Q> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self, Problem> {
        let context = RequestContext::from_request_parts(parts, state).await?;
        let error = match context.query() {
            Ok(query) => return Ok(Self(query)),
            Err(error) => error,
        };
        // An unknown benchmark is a 404, whatever the query.
        context.blocking(RequestContext::benchmark).await?;
        Err(error.into())
    }
}

query! {
    pub struct WholeLists {
        /// Give the lists whole, and not just their first items.
        all: bool,
    }
}

impl WholeLists {
    pub fn or(&self, usual: usize) -> usize {
        if self.all { usize::MAX } else { usual }
    }
}

/// How many items a page of a list has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limit(pub usize);

impl Limit {
    pub const DEFAULT: Self = Self(50);
    const MAX: usize = 10_000;
}

impl QueryValue for Limit {
    fn value_type() -> ValueType {
        ValueType::Integer(1..=Self::MAX)
    }

    fn from_text(_: &str, text: &str) -> Result<Self, QueryError> {
        text.parse().ok().filter(|limit| (1..=Self::MAX).contains(limit)).map(Self).ok_or_else(|| {
            let help = format!("give a number from 1 to {}, and follow `next` for more", with_commas(Self::MAX));
            QueryError::new(format!("the limit cannot be {}", quoted(text)), help)
        })
    }

    fn to_text(&self) -> String {
        self.0.to_string()
    }
}

pub struct JsonBody<T>(pub T);

impl<T: DeserializeOwned> FromRequest<AppState> for JsonBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &AppState) -> Result<Self, Problem> {
        let help = "send JSON as /api/v1/openapi.json describes it, with Content-Type: application/json";
        // Read as an object first, since serde would fill a struct from a list too.
        let object = Json::<Map<String, Value>>::from_request(request, state).await;
        let Json(object) = object.map_err(|error| Error::invalid(error.body_text(), help))?;
        let body =
            T::deserialize(object).map_err(|error| Error::invalid(format!("the body is faulty: {error}"), help))?;
        Ok(Self(body))
    }
}

macro_rules! path_segments {
    ($($name:ident: $key:literal, $description:literal;)+) => {$(
        pub struct $name;

        impl IntoParams for $name {
            fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
                let segment = ParameterBuilder::new().name($key).parameter_in(ParameterIn::Path).required(Required::True);
                let text = ObjectBuilder::new().schema_type(Type::String);
                vec![segment.description(Some($description)).schema(Some(text)).build()]
            }
        }
    )+};
}

path_segments! {
    BenchmarkSegment: "b", "The benchmark's slug.";
    RunSegment: "id", "The run's id.";
    NoteSegment: "id", "The note's id.";
    ViewSegment: "id", "The saved view's id.";
    ReviewSegment: "id", "The review's id.";
}
