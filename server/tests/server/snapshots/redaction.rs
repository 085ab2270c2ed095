//! Takes out of an answer what differs between test runs or machines.

use std::sync::LazyLock;

use regex::{Captures, Regex};

static TIME: LazyLock<Regex> = LazyLock::new(|| Regex::new("20[0-9-]{8}(T[0-9:.]+Z| [0-9:]{5} UTC)").unwrap());
static HASH_OF_IDS: LazyLock<Regex> = LazyLock::new(|| Regex::new("(listed|if_match)=[0-9a-z]{10,12}").unwrap());
static LONG_FLOAT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"-?[0-9]+(\.[0-9]{10,}(e-[0-9]+)?|(\.[0-9]+)?e-[0-9]+)").unwrap());

/// Random ids, each with the `{name}` that stands for it.
#[derive(Default)]
pub struct Redactions {
    ids: Vec<(String, String)>,
}

impl Redactions {
    pub fn name(&mut self, name: &str, id: &str) {
        self.ids.push((format!("{{{name}}}"), id.into()));
    }

    /// Puts ids in place of their names.
    pub fn expand(&self, text: &str) -> String {
        self.ids.iter().fold(text.into(), |text, (name, id)| text.replace(name, id))
    }

    pub fn redact(&self, text: &str) -> String {
        let text = text.replace(env!("CARGO_PKG_VERSION"), "{version}");
        let text = self.ids.iter().fold(text, |text, (name, id)| text.replace(id, name));
        let text = HASH_OF_IDS.replace_all(&text, "$1={link}").into_owned();
        let rounded = |float: &Captures| {
            // Adding zero turns -0 into 0.
            format!("{:?}", (float[0].parse::<f64>().unwrap() * 1e9).round() / 1e9 + 0.0)
        };
        LONG_FLOAT.replace_all(&TIME.replace_all(text.as_str(), "{time}"), rounded).into()
    }
}
