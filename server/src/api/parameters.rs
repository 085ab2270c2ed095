//! Describes query parameters for the OpenAPI document. They are read by `ViewQuery::parse` and its like.

use cascadeboard_board::{Status, questions::Sort};
use cascadeboard_formats::Format;
use cascadeboard_model::{HorizonMode, Keyword, Metric, OnFailure, Rollout, Task, Tier};
use cascadeboard_present::table::TextFormat;
use cascadeboard_score::{FailureClass, Retrieval};
use utoipa::{
    IntoParams,
    openapi::{
        ObjectBuilder, Required, Schema, Type,
        path::{Parameter, ParameterBuilder, ParameterIn},
        schema::ArrayBuilder,
    },
};

fn parameter(name: &str, description: &str, schema: impl Into<Schema>) -> Parameter {
    let builder = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Query).required(Required::False);
    builder.description(Some(description)).schema(Some(schema.into())).build()
}

fn of_type(kind: Type) -> ObjectBuilder {
    ObjectBuilder::new().schema_type(kind)
}

fn text(name: &str, description: &str) -> Parameter {
    parameter(name, description, of_type(Type::String))
}

fn required(name: &str, description: &str) -> Parameter {
    let mut parameter = text(name, description);
    parameter.required = Required::True;
    parameter
}

fn repeated(name: &str, description: &str) -> Parameter {
    parameter(name, description, ArrayBuilder::new().items(of_type(Type::String)))
}

fn switch(name: &str, description: &str) -> Parameter {
    parameter(name, description, of_type(Type::Boolean))
}

fn keyword<K: Keyword>(name: &str, description: &str) -> Parameter {
    parameter(name, description, of_type(Type::String).enum_values(Some(K::ALL.iter().map(|value| value.key()))))
}

fn segment(name: &str, description: &str) -> Parameter {
    let mut parameter = required(name, description);
    parameter.parameter_in = ParameterIn::Path;
    parameter
}

macro_rules! groups {
    ($($name:ident: $parameters:expr;)+) => {$(
        pub struct $name;

        impl IntoParams for $name {
            fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
                $parameters.into()
            }
        }
    )+};
}

groups! {
    InBenchmark: [segment("b", "The benchmark's slug.")];
    OfRun: [segment("id", "The run's id.")];
    OfNote: [segment("id", "The note's id.")];
    InView: [
        parameter("metric", "One of the task's metrics. The default is its first.", of_type(Type::String).enum_values(Some(Metric::built_in_keys()))),
        text("profile", "`raw` (the default), `content`, or the name of a saved profile."),
        keyword::<OnFailure>("failed", "How a failed prediction is scored. The default is `zero`."),
        switch("common", "Keep only the samples that every chosen run has scored."),
        keyword::<HorizonMode>("mode", "Of the horizon. The default is `at`."),
        text("reference", "The split that the others are compared with."),
        switch("baselines", "Add the reference lines, \"no change\" and \"lookup\"."),
        repeated("run", "A run's id or name. None means all that are not archived."),
        text("pin", "The id of a short link, whose runs stand for all."),
        repeated("method", "Keep the runs of this method."),
        repeated("model", "Keep the runs of this model."),
        repeated("run_tag", "Keep the runs with this tag, as `name:value`."),
        repeated("run_label", "Keep the runs that a note gives this label."),
        repeated("split", "Keep the samples of this split. Repeats of one filter are \"or\", different filters \"and\"."),
        repeated("world", "Keep the samples of this world."),
        repeated("trajectory", "Keep the samples of this trajectory."),
        repeated("step", "Keep the samples of this step."),
        repeated("tool", "Keep the samples whose action used this tool."),
        repeated("size", "Keep the samples with this many changes: `0`, `1-4`, `5-9`, `10-19`, `20-49` or `50+`."),
        repeated("tag", "Keep the samples with this tag, as `name:value`."),
        repeated("label", "Keep the samples that a note gives this label."),
    ];
    Focus: [repeated("focus", "Ask about just this run. The others in `run` then only decide the `common` samples.")];
    ReportedRuns: [text("base", "Of the comparison. The default is the candidate's own base."), text("candidate", "The default is the best run.")];
    AsText: [keyword::<TextFormat>("format", "The default is `json`.")];
    Grouping: [required("by", "`method`, `model` or `tag:NAME`.")];
    Slicing: [text("by", "`tier` (the default), `split`, `world`, `step`, `tool`, `size` or `tag:NAME`.")];
    CostAxis: [keyword::<cascadeboard_board::questions::CostAxis>("axis", "The default is the first that a run has.")];
    TwoRuns: [required("base", "A run's id or name."), required("candidate", "A run's id or name.")];
    Margin: [parameter("margin", "How much worse the candidate may be. The default is 0.", of_type(Type::Number).minimum(Some(0)).maximum(Some(1)))];
    OneSample: [required("sample", "A sample's id.")];
    OneTrial: [text("trial", "The default is the run's first.")];
    OfMistakes: [
        keyword::<FailureClass>("class", "Only fields of this failure class."),
        keyword::<Retrieval>("retrieval", "Only missed fields whose rule met this fate in the trace."),
        text("table", "Only fields of this table."),
        text("field", "Only fields of this name."),
        text("rule", "Only fields that this rule wrote."),
    ];
    Listing: [
        keyword::<Sort>("sort", "The default is `worst`."),
        text("q", "Part of an id, a key, a tag, a table or a field."),
        parameter("limit", "The default is 50.", of_type(Type::Integer).minimum(Some(1)).maximum(Some(super::samples::LONGEST_PAGE))),
        text("after", "The `next` of the page before."),
        keyword::<Tier>("tier", "Only samples that have this tier, with that tier's scores."),
        keyword::<Status>("status", "Only samples that have this status in some run."),
        text("error", "Only samples on which some run failed with this message."),
        text("truth", "Only samples of this true label or tool."),
        text("predicted", "Only samples that some run gave this label or tool."),
        text("difference", "Only samples on which the second `run` minus the first lies in this bin, such as `-0.2..-0.1`."),
    ];
    TrialProfile: [
        keyword::<cascadeboard_score::BaseProfile>("base", "The built-in profile to start from. The default is that of `profile`."),
        repeated("ignore", "A pattern: `TABLE` or `TABLE.FIELD`, with `*` for any text."),
    ];
    Importing: [
        text("name", "The default is the name that the file gives itself."),
        text("filename", "What messages call a body that is one file."),
        keyword::<Format>("as", "Overrides recognition by content."),
        text("encoding", "Of text with no byte-order mark, such as `windows-1250`. The default is told from the content."),
        keyword::<Task>("task", "Of a new benchmark."),
        text("description", "Overrides the file's."),
        repeated("tag", "`NAME=VALUE`."),
        repeated("column", "`OURS=THEIRS`: which of a table's headers holds one of our columns."),
        text("group_by", "The column that tells which sample an audit row belongs to."),
        switch("skip_bad", "Leave faulty records out, and take the rest."),
        switch("dry_run", "Store nothing, and show the first records as they were understood."),
    ];
    NewBenchmark: [text("split", "Puts every sample in this split.")];
    NewRun: [text("model", "Overrides the file's."), text("method", "Overrides the file's."), keyword::<Rollout>("rollout", "Overrides the file's.")];
}
