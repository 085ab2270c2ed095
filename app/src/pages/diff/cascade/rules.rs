//! The definitions of the rules that fired, where the benchmark has them.

use std::collections::HashMap;

use cascadeboard_model::{Extra, Json, Sample};
use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use crate::{
    components::{Card, Facts},
    pages::diff::raw::{RawBlock, RawText},
    prerender::Prerender,
};

/// Further ones are left among the sample's other keys.
const MOST_RULES: usize = 200;

/// In the order in which they first fired.
pub struct Rules {
    definitions: Vec<(String, Json)>,
    places: HashMap<String, usize>,
}

fn definitions(sample: &Sample) -> Extra {
    sample.extra.get(Sample::RULES_KEY).and_then(Json::members).unwrap_or_default()
}

/// Whether the card has all that is under the sample's key for rules.
pub fn shows_all_rules(sample: &Sample) -> bool {
    let given = definitions(sample).len();
    given > 0 && Rules::of(sample).definitions.len() == given
}

impl Rules {
    pub fn of(sample: &Sample) -> Self {
        let mut given = definitions(sample);
        let fired = sample.changes.iter().flat_map(|change| &change.rule);
        let definitions: Vec<_> =
            fired.filter_map(|name| Some((name.to_string(), given.remove(name)?))).take(MOST_RULES).collect();
        Self { places: definitions.iter().map(|(name, _)| name.clone()).zip(0..).collect(), definitions }
    }

    /// The element id of the rule's definition.
    pub fn anchor(&self, name: &str) -> Option<String> {
        self.places.get(name).map(|place| format!("rule-{place}"))
    }
}

#[component]
pub fn RulesCard(rules: Rules) -> impl IntoView {
    let article = |(name, definition): &(String, Json)| {
        let body = match definition.members() {
            Some(members) => view! { <Facts pairs=in_order(members, name) /> }.prerender(),
            None => view! { <RawBlock text=RawText::of_json(definition) /> }.prerender(),
        };
        view! {
            <article id=rules.anchor(name)>
                <h3>{sanitize(name)}</h3>
                {body}
            </article>
        }
    };
    let articles = rules.definitions.iter().map(article).collect_view();
    (!articles.is_empty())
        .then(|| {
            view! {
                <Card id="rules" title="The rules that fired">
                    <div class="rules">{articles}</div>
                </Card>
            }
        })
        .prerender()
}

/// A line for each item of a list. What a rule tests and does comes last, as it reads best.
fn in_order(members: Extra, name: &str) -> Vec<(String, String)> {
    let lines =
        |value: &Json| value.items().unwrap_or(vec![value.clone()]).iter().map(in_words).collect::<Vec<_>>().join("\n");
    let members = members.iter().filter(|(key, value)| *key != "name" || value.text() != name);
    let mut pairs: Vec<_> = members.map(|(key, value)| (key.to_string(), lines(value))).collect();
    pairs.sort_by_key(|(key, _)| (key == "then", key == "if", key != "table"));
    pairs
}

/// Room is made after commas and colons, so that a long object can be read and can wrap.
fn in_words(value: &Json) -> String {
    match value.members() {
        Some(_) => value.pretty().lines().map(str::trim).collect::<Vec<_>>().join(" "),
        None => value.text(),
    }
}
