//! The OpenAPI document: what the routes say of themselves, and what holds for them all.

use utoipa::{
    OpenApi,
    openapi::{
        self, ContentBuilder, Ref, ResponseBuilder,
        security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme},
    },
};

use crate::{auth::operations_of, problem::Problem};

const SCHEME: &str = "token";

#[derive(OpenApi)]
#[openapi(
    info(
        title = "cascadeboard",
        description = "Scores are fractions at full precision. Errors are `application/problem+json`. \
                       A GET with a parameter that it does not take is answered, with a list of `warnings` added. \
                       A server that has tokens takes one as `Authorization: Bearer TOKEN`.",
        license(name = "MIT", identifier = "MIT")
    ),
    components(schemas(Problem))
)]
struct Description;

/// Adds what holds for every operation: its errors, and how a token is sent.
pub fn complete(operations: openapi::OpenApi) -> openapi::OpenApi {
    let mut document = Description::openapi().merge_from(operations);
    let content = ContentBuilder::new().schema(Some(Ref::from_schema_name("Problem"))).build();
    let problem =
        ResponseBuilder::new().description("What was wrong").content("application/problem+json", content).build();
    for (_, operation) in document.paths.paths.values_mut().flat_map(operations_of) {
        operation.responses.responses.insert("default".into(), problem.clone().into());
    }
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme(SCHEME, bearer);
    document.security = Some(vec![SecurityRequirement::new(SCHEME, Vec::<String>::new())]);
    document
}
