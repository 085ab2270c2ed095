//! Flags that are made from keywords and queries.

use std::{collections::BTreeMap, marker::PhantomData};

use cascadeboard_board::{Error, RunSelection};
use cascadeboard_model::{
    Keyword, Params, Query, ViewQuery,
    query::{Occurrence, Parameter, ValueType, reordered},
};
use clap::{
    Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches,
    builder::{PossibleValuesParser, TypedValueParser},
};

use crate::importing::pair;

/// Accepts the spellings of `K`, and lists them in the help.
pub fn one_of<K: Keyword>() -> PossibleValuesParser {
    PossibleValuesParser::new(K::ALL.iter().map(|value| value.key()))
}

/// As [`one_of`], but gives the value itself.
pub fn keyword<K: Keyword + Send + Sync>() -> impl TypedValueParser<Value = K> {
    one_of::<K>().try_map(|text| K::parse("value", &text))
}

/// The parameters for flags that were given.
pub fn given<'a>(flags: impl IntoIterator<Item = (&'a str, &'a [String])>) -> Params {
    flags.into_iter().flat_map(|(key, values)| values.iter().map(move |value| (key, value))).collect()
}

/// A query that commands take as flags.
pub trait FlagQuery: Query {
    const HEADING: &str;
}

impl FlagQuery for ViewQuery {
    const HEADING: &str = "The view";
}

impl FlagQuery for RunSelection {
    const HEADING: &str = "Which runs";
}

/// A flag for each of the query's parameters, of the same name.
pub struct Flags<Q>(Params, PhantomData<Q>);

impl<Q: Query> Flags<Q> {
    pub fn query(&self) -> Result<Q, Error> {
        Ok(Q::parse(&self.0)?)
    }
}

fn flag(parameter: &Parameter) -> Arg {
    let Parameter { key, value_type, occurrence, flag, .. } = parameter;
    let name = if *key == "q" { "search".into() } else { key.replace('_', "-") };
    let arg = Arg::new(key).long(name).help(parameter.flag_help());
    let arg = arg.value_name(flag.value_name.map_or_else(|| key.to_uppercase(), Into::into));
    let arg = match occurrence {
        Occurrence::Optional => arg,
        Occurrence::Required => arg.required(true),
        Occurrence::Repeated => arg.action(ArgAction::Append),
    };
    match value_type {
        ValueType::Switch => arg.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("BOOL"),
        ValueType::OneOf(keys) => arg.value_parser(PossibleValuesParser::new(keys)),
        ValueType::Text | ValueType::Integer(_) | ValueType::Number(_) => arg,
    }
}

impl<Q: FlagQuery> Args for Flags<Q> {
    fn augment_args(command: Command) -> Command {
        let parameters = reordered(Q::parameters(), |parameter| parameter.flag.listed_after);
        command.next_help_heading(Q::HEADING).args(parameters.iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<Q: FlagQuery> FromArgMatches for Flags<Q> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let values = |key| matches.get_many::<String>(key).into_iter().flatten().map(move |value| (key, value));
        Ok(Self(Q::keys().into_iter().flat_map(values).collect(), PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

/// From flags like `NAME=VALUE`.
pub fn tag_edits(flags: &[String]) -> Result<BTreeMap<String, String>, Error> {
    flags.iter().map(|text| pair("tag", text).map(|(name, value)| (name.into(), value.into()))).collect()
}

pub fn parse_size(text: &str) -> Result<u64, String> {
    text.parse::<bytesize::ByteSize>().map(|size| size.as_u64()).map_err(|_| "write a size like 500MB or 8GiB".into())
}
