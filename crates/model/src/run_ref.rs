//! How an answer refers to a run.

use serde::Serialize;
use utoipa::ToSchema;

use crate::{Keyword, RunId, keywords};

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct RunRef {
    #[schema(value_type = String)]
    pub id: RunId,
    pub name: String,
    /// Given only if it is true.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    pub archived: bool,
    #[serde(skip)]
    pub kind: RunKind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RunKind {
    /// `ordinal` is the order of import, which fixes the run's colour.
    Imported {
        ordinal: usize,
    },
    Baseline(Baseline),
    /// Several runs, which a chart or a sentence treats as one.
    Group {
        ordinal: usize,
    },
}

keywords! {
    /// A reference line, computed from the benchmark alone. Its key serves as its id.
    pub enum Baseline {
        NoChange = "no-change",
        Lookup = "lookup",
    }
}

impl Baseline {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::NoChange => "It predicts that nothing changes.",
            Self::Lookup => "It predicts what the same tool usually did in the benchmark's other trajectories.",
        }
    }
}

impl RunRef {
    /// The name as a sentence or a legend gives it.
    pub fn label(&self) -> String {
        if self.archived { format!("{} (archived)", self.name) } else { self.name.clone() }
    }

    pub fn noun(&self) -> &'static str {
        if matches!(self.kind, RunKind::Group { .. }) { "group" } else { "run" }
    }

    /// Whether it may have a rank.
    pub fn is_contender(&self) -> bool {
        !self.archived && !self.is_baseline()
    }

    pub fn is_baseline(&self) -> bool {
        matches!(self.kind, RunKind::Baseline(_))
    }
}

impl From<Baseline> for RunRef {
    fn from(baseline: Baseline) -> Self {
        Self {
            id: baseline.key().into(),
            name: baseline.key().replace('-', " "),
            archived: false,
            kind: RunKind::Baseline(baseline),
        }
    }
}
