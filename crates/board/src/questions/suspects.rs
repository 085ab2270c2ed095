//! Samples whose truth is likely to be wrong.

use cascadeboard_model::{Keyword, keywords};
use cascadeboard_score::stats::NO_UNIT;
use serde::Serialize;
use utoipa::ToSchema;

use super::SampleSet;
use crate::data::{Fields, Index};

/// A tool with fewer samples has no usual size.
const LEAST_PEERS: usize = 5;
const LEAST_OVERSIZED: u32 = 50;
const EXAMPLES: usize = 3;

keywords! {
    pub enum Suspicion {
        /// Every change is to a field that looks like noise.
        OnlyNoise = "only_noise",
        /// Nothing changed, though four in five of the same tool's samples change something.
        Empty = "empty",
        /// It has 50 changes or more, and ten times the median of the same tool's samples.
        Oversized = "oversized",
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Suspects {
    pub kind: Suspicion,
    pub samples: usize,
    /// The ids of the first three.
    pub examples: Vec<String>,
    /// Ascending.
    #[serde(skip)]
    places: Vec<u32>,
}

impl Suspects {
    pub(super) fn include(&self, sample: u32) -> bool {
        self.places.binary_search(&sample).is_ok()
    }

    pub fn sample_set(&self) -> SampleSet {
        SampleSet::default().with_suspicion(self.kind)
    }
}

/// Only the kinds that some sample is of. `is_noise` has a value for each name of a field.
pub(super) fn find(index: &Index, fields: &Fields, is_noise: &[bool]) -> Vec<Suspects> {
    let mut by_tool = vec![Vec::new(); index.tool.keys.len()];
    for (&tool, &size) in index.tool.codes.iter().zip(&index.sizes).filter(|(tool, _)| **tool != NO_UNIT) {
        by_tool[tool as usize].push(size);
    }
    by_tool.iter_mut().for_each(|sizes| sizes.sort_unstable());
    let is_suspect = |kind, sample: u32| {
        let (size, tool) = (index.sizes[sample as usize], index.tool.codes[sample as usize]);
        let peers = by_tool.get(tool as usize).filter(|sizes| sizes.len() >= LEAST_PEERS);
        match kind {
            Suspicion::OnlyNoise => size > 0 && fields.of(sample).iter().all(|&name| is_noise[name as usize]),
            Suspicion::Empty => size == 0 && peers.is_some_and(|sizes| sizes[sizes.len() / 5] > 0),
            Suspicion::Oversized => {
                size >= LEAST_OVERSIZED && peers.is_some_and(|sizes| size / 10 >= sizes[sizes.len() / 2])
            }
        }
    };
    let of_kind = |&kind| {
        let places: Vec<_> = (0..index.len() as u32).filter(|&sample| is_suspect(kind, sample)).collect();
        let examples = places.iter().take(EXAMPLES).map(|&sample| index.id(sample).into()).collect();
        (!places.is_empty()).then_some(Suspects { kind, samples: places.len(), examples, places })
    };
    Suspicion::ALL.iter().filter_map(of_kind).collect()
}
