//! The fields that drive the gap between two runs.
//!
//! A sample loses 1 - IoU = (missed + invented) / union, so each missed or invented field costs 1 / union. A field's
//! effect is the base's cost minus the candidate's, averaged over the samples. With one trial a sample, the
//! effects add up to the IoU gap, but for failed calls on samples that changed nothing.

use cascadeboard_model::Metric;
use cascadeboard_score::{FailureClass, TOLERANCE};
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Result, Scope,
    data::{Fields, Invented, InventedField},
    scope::Entrant,
};

const LISTED: usize = 15;

/// Counts are of samples, by each run's first trial, for the base and then the candidate.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Driver {
    pub table: String,
    pub field: String,
    /// How many samples really changed it.
    pub samples: usize,
    /// Under `iou`, how often it was named. Under `strict`, how often it was exact.
    #[schema(value_type = Vec<usize>)]
    pub right: [usize; 2],
    #[schema(value_type = Vec<usize>)]
    pub invented: [usize; 2],
    /// Its share of the difference in IoU (table + field).
    pub effect: f64,
}

/// What one run did with one field. Small, since a count is made for every true field of every sample.
#[derive(Clone, Copy, Default)]
struct Counts {
    samples: u32,
    right: u32,
    invented: u32,
    cost: f64,
}

impl Scope {
    /// The selection must hold only samples that both runs scored.
    pub(super) fn drivers(&self, base: &Entrant, candidate: &Entrant) -> Result<Vec<Driver>> {
        let fields = self.fields()?;
        let invented = [self.invented(base)?, self.invented(candidate)?];
        // Fields that no sample has take the places after those that some sample has.
        let mut strangers: IndexMap<u64, (&str, &str), RandomState> = IndexMap::default();
        let places = invented.each_ref().map(|invented| {
            let mut places = Vec::with_capacity(invented.names.len());
            for (&fingerprint, (table, field)) in &invented.names {
                let stranger = || fields.names.len() + strangers.insert_full(fingerprint, (table, field)).0;
                places.push(fields.names.get_index_of(&fingerprint).unwrap_or_else(stranger));
            }
            places
        });
        let all = fields.names.len() + strangers.len();
        let count = |side: usize, entrant| self.count_fields(entrant, fields, &invented[side], &places[side], all);
        let (of_base, of_candidate) = rayon::join(|| count(0, base), || count(1, candidate));

        let effect = |place: usize| (of_base[place].cost - of_candidate[place].cost) / self.selection.len() as f64;
        let size = |place: usize| {
            let (base, candidate) = (of_base[place], of_candidate[place]);
            let net = (candidate.right + base.invented).abs_diff(base.right + candidate.invented);
            (place, if self.metric == Metric::Strict { net.into() } else { effect(place).abs() })
        };
        let mut moved: Vec<_> = (0..all).map(size).filter(|(_, size)| *size > TOLERANCE).collect();
        moved.sort_by(|a, b| b.1.total_cmp(&a.1));
        let driver = |&(place, _): &(usize, f64)| {
            let stranger = place.checked_sub(fields.names.len()).map(|stranger| strangers[stranger]);
            let (table, field) = stranger.unwrap_or_else(|| fields.name(place as u32));
            let sides = [of_base[place], of_candidate[place]];
            Driver {
                table: table.into(),
                field: field.into(),
                samples: sides[0].samples as usize,
                right: sides.map(|side| side.right as usize),
                invented: sides.map(|side| side.invented as usize),
                effect: effect(place),
            }
        };
        Ok(moved.iter().take(LISTED).map(driver).collect())
    }

    /// `places` says where among the `all` counts each of the invented names belongs.
    fn count_fields(
        &self,
        entrant: &Entrant,
        fields: &Fields,
        invented: &Invented,
        places: &[usize],
        all: usize,
    ) -> Vec<Counts> {
        let mut counts = vec![Counts::default(); all];
        let cost =
            |sample: u32| 1.0 / f64::from(fields.range(sample).len() as u32 + entrant.scored.invented_in(sample));
        for &sample in self.selection.samples() {
            let cost = cost(sample);
            for (&name, fate) in fields.of(sample).iter().zip(&entrant.scored.fates[fields.range(sample)]) {
                let (counts, named) = (&mut counts[name as usize], u32::from(fate.named_or_missed() & 1));
                counts.samples += 1;
                counts.right += if self.metric == Metric::Strict {
                    (fate.class() == Some(FailureClass::Exact)).into()
                } else {
                    named
                };
                counts.cost += cost * f64::from(1 - named);
            }
        }
        for &InventedField { sample, name, .. } in
            invented.entries.iter().filter(|entry| self.selection.contains(entry.sample))
        {
            let counts = &mut counts[places[name as usize]];
            counts.invented += 1;
            counts.cost += cost(sample);
        }
        counts
    }
}
