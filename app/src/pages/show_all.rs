//! The query field that lifts a page's limit on the length of a list.

use cascadeboard_model::{
    Params, QueryError,
    query::{Field, Parameter},
};

const ALL: &str = "all";

/// Set by `KEY=all`. Any other value leaves the limit in place.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ShowAll(pub bool);

impl Field for ShowAll {
    fn read(key: &str, params: &Params) -> Result<Self, QueryError> {
        Ok(Self(params.get(key) == Some(ALL)))
    }

    fn write(&self, key: &str, params: &mut Params) {
        params.extend(self.0.then_some((key, ALL)));
    }

    fn describe(parameter: Parameter) -> Vec<Parameter> {
        vec![parameter]
    }
}
