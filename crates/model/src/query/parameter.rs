//! The description of one query parameter, from which its OpenAPI entry and its flag are made.

use std::ops::RangeInclusive;

use utoipa::openapi::{
    ObjectBuilder, Required, Schema, Type,
    path::{self, ParameterBuilder, ParameterIn},
    schema::ArrayBuilder,
};

#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    pub key: &'static str,
    /// Markdown.
    pub description: &'static str,
    pub value_type: ValueType,
    pub occurrence: Occurrence,
    /// The key of the parameter that this one follows, where that is not the field before it.
    pub after: Option<&'static str>,
    pub flag: Flag,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ValueType {
    Text,
    Switch,
    OneOf(Vec<&'static str>),
    Integer(RangeInclusive<usize>),
    Number(RangeInclusive<usize>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Occurrence {
    Optional,
    Required,
    Repeated,
}

/// Where a parameter's flag differs from its description.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Flag {
    help: Option<&'static str>,
    pub value_name: Option<&'static str>,
    /// The key of the flag that this one follows in the help.
    pub listed_after: Option<&'static str>,
}

impl Flag {
    pub fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    pub fn value_name(self, name: &'static str) -> Self {
        Self { value_name: Some(name), ..self }
    }

    pub fn listed_after(self, key: &'static str) -> Self {
        Self { listed_after: Some(key), ..self }
    }
}

impl Parameter {
    pub fn new(key: &'static str, description: &'static str, flag: Flag) -> Self {
        let description = description.trim();
        Self { key, description, value_type: ValueType::Text, occurrence: Occurrence::Optional, after: None, flag }
    }

    pub fn flag_help(&self) -> String {
        self.flag.help.map_or_else(|| self.description.trim_end_matches('.').replace('`', ""), Into::into)
    }

    fn schema(&self) -> Schema {
        let of_type = |kind| ObjectBuilder::new().schema_type(kind);
        let within = |kind, range: &RangeInclusive<usize>| {
            of_type(kind).minimum(Some(*range.start())).maximum(Some(*range.end()))
        };
        let value = match &self.value_type {
            ValueType::Text => of_type(Type::String),
            ValueType::Switch => of_type(Type::Boolean),
            ValueType::OneOf(keys) => of_type(Type::String).enum_values(Some(keys.iter().copied())),
            ValueType::Integer(range) => within(Type::Integer, range),
            ValueType::Number(range) => within(Type::Number, range),
        };
        if self.occurrence == Occurrence::Repeated { ArrayBuilder::new().items(value).into() } else { value.into() }
    }
}

/// Moves each parameter for which `after` gives the key of an earlier one to just behind that.
pub fn reordered(parameters: Vec<Parameter>, after: fn(&Parameter) -> Option<&'static str>) -> Vec<Parameter> {
    let mut ordered: Vec<Parameter> = Vec::new();
    for parameter in parameters {
        let earlier = ordered.iter().position(|earlier| Some(earlier.key) == after(&parameter));
        ordered.insert(earlier.map_or(ordered.len(), |earlier| earlier + 1), parameter);
    }
    ordered
}

impl From<&Parameter> for path::Parameter {
    fn from(parameter: &Parameter) -> Self {
        ParameterBuilder::new()
            .name(parameter.key)
            .parameter_in(ParameterIn::Query)
            .required(if parameter.occurrence == Occurrence::Required { Required::True } else { Required::False })
            .description(Some(parameter.description))
            .schema(Some(parameter.schema()))
            .build()
    }
}
