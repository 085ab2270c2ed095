//! Puts the board's findings into words. Nothing here decides what the figures show.

mod lead;
mod noise;
mod trend;

use cascadeboard_board::findings::FailedCalls;
use cascadeboard_model::{RunRef, count};
use cascadeboard_present::{sentence, words};
pub use lead::{of_compounding, of_difference, of_lead, of_pair};
pub use trend::{Parts, of_trend, of_trend_in};

use crate::components::Caveat;

#[derive(Default)]
pub struct Finding {
    /// A [`sentence`], with its names set apart.
    pub text: String,
    /// The runs that the text names, which a chart must draw.
    pub named: Vec<RunRef>,
    pub caveats: Vec<Caveat>,
}

impl From<String> for Finding {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<&str> for Finding {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Finding {
    pub fn with_caveats(mut self, caveats: impl IntoIterator<Item = Caveat>) -> Self {
        self.caveats.extend(caveats);
        self
    }

    pub fn and(mut self, more: Self) -> Self {
        self.say(&more.text);
        self.named.extend(more.named);
        self.with_caveats(more.caveats)
    }

    fn say(&mut self, sentence: &str) {
        self.text = format!("{} {sentence}", self.text).trim_start().into();
    }

    fn name(&mut self, run: &RunRef) -> String {
        self.named.push(run.clone());
        sentence::name(run)
    }

    /// `place` starts with a space, or is empty.
    fn explain(&mut self, failed_calls: Option<&FailedCalls>, place: &str) {
        let Some(FailedCalls { run, count: failed, without }) = failed_calls else { return };
        let left = match without {
            Some(_) => format!("on answered samples the difference is {}", words::signed(*without)),
            None => "it has no answer there".into(),
        };
        let name = self.name(run);
        self.say(&format!(
            "Failed calls explain this: {name} had {}{place}, and {left}.",
            count(*failed, "failed call")
        ));
    }
}
