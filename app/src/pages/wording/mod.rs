//! Puts the board's findings into words. Nothing here decides what the figures show.

mod lead;
mod noise;
mod trend;

use cascadeboard_board::findings::FailedCalls;
use cascadeboard_model::{RunRef, count};
use cascadeboard_present::words;
pub use lead::{of_lead, of_pair};
pub use trend::{Parts, of_trend};

use crate::components::Caveat;

#[derive(Default)]
pub struct Finding {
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

    fn say(&mut self, sentence: &str) {
        self.text = format!("{} {sentence}", self.text).trim_start().into();
    }

    fn name(&mut self, run: &RunRef) -> String {
        self.named.push(run.clone());
        run.label()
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
