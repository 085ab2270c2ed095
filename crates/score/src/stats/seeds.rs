//! The mean of several seeds' runs, whose uncertainty counts both the seeds and the clusters of samples.
//!
//! Each source of noise has its own interval, and their half-widths add as squares, as in Banerjee's test. Pooling them by
//! Satterthwaite's rule errs 10% of the time with two seeds, which can agree by chance. Both sources hold the noise that
//! a seed has on single samples, so the sum errs on the wide side.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Contrast, Estimate, Figure, interval, student::Student};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct GroupEstimate {
    /// With one seed the interval counts the samples alone.
    #[serde(flatten)]
    pub estimate: Estimate,
    pub seeds: usize,
    /// The standard deviation of the seeds' scores. `null` with one seed.
    pub sd: Option<f64>,
    /// The lowest seed's score.
    pub min: Option<f64>,
    pub max: Option<f64>,
}

#[derive(Debug, Clone)]
pub struct SeedMean {
    figure: Figure,
    /// One for each seed. Empty if no sample is scored.
    means: Vec<f64>,
}

/// What one source of noise adds to an estimate's variance, and the degrees of freedom with which that is known.
#[derive(Clone, Copy)]
struct Noise {
    variance: f64,
    freedom: f64,
}

/// `None` for fewer than two.
fn variance(values: &[f64]) -> Option<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (values.len() > 1)
        .then(|| values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64)
}

impl Noise {
    fn of_mean(values: &[f64]) -> Option<Self> {
        Some(Self { variance: variance(values)? / values.len() as f64, freedom: values.len() as f64 - 1.0 })
    }

    /// Of the sum of two independent estimates, with Satterthwaite's degrees of freedom.
    fn and(self, other: Self) -> Self {
        let variance = self.variance + other.variance;
        let unsteadiness = self.variance.powi(2) / self.freedom + other.variance.powi(2) / other.freedom;
        Self {
            variance,
            freedom: if unsteadiness > 0.0 { variance.powi(2) / unsteadiness } else { self.freedom + other.freedom },
        }
    }

    fn student(self) -> Student {
        Student::new(self.freedom, 1.0)
    }

    /// The half-width of its own 95% interval.
    fn reach(self) -> f64 {
        self.student().reach(self.variance.sqrt())
    }
}

impl SeedMean {
    /// Each figure is one seed's, and all are of the same samples. `None` if there is none.
    pub fn of(seeds: impl IntoIterator<Item = Figure>) -> Option<Self> {
        let mut means = Vec::new();
        let figure = Figure::mean_of(seeds.into_iter().inspect(|seed| means.extend(seed.estimate.mean)))?;
        Some(Self { figure, means })
    }

    /// For a group with no score. `figure` must be of no samples.
    pub fn unscored(figure: Figure) -> Self {
        Self { figure, means: Vec::new() }
    }

    pub fn estimate(&self) -> GroupEstimate {
        let (mut estimate, means) = (self.figure.estimate, self.means.iter().copied());
        if let (Some(noise), Some(mean), Some((low, high))) =
            (Noise::of_mean(&self.means), estimate.mean, estimate.interval())
        {
            let reach = noise.reach();
            (estimate.low, estimate.high) =
                (Some(mean - reach.hypot(mean - low)), Some(mean + reach.hypot(high - mean)));
            estimate.se = estimate.se.map(|se| se.hypot(noise.variance.sqrt()));
        }
        GroupEstimate {
            estimate,
            seeds: self.means.len(),
            sd: variance(&self.means).map(f64::sqrt),
            min: means.clone().reduce(f64::min),
            max: means.reduce(f64::max),
        }
    }

    /// Both must be of the same samples. A side with one seed is taken to vary as the other does.
    pub fn minus(&self, base: &Self) -> Contrast {
        let sides = [&self.means, &base.means];
        let noise = match sides.map(|means| Noise::of_mean(means)) {
            // Welch's test errs too often where the side with fewer seeds happens to look steady.
            [Some(ours), Some(theirs)] if ours.freedom == theirs.freedom => vec![ours.and(theirs)],
            [Some(ours), Some(theirs)] => vec![ours, theirs],
            [Some(only), None] | [None, Some(only)] => {
                vec![Noise { variance: only.variance * (only.freedom + 2.0), ..only }]
            }
            [None, None] => Vec::new(),
        };
        with_seed_noise(self.figure.minus(&base.figure), &noise)
    }

    /// This minus the same seeds on other samples. The figures must come from [`sides_of_gap`](super::Series::sides_of_gap).
    pub fn gap(&self, reference: &Self) -> Contrast {
        let gaps: Vec<_> = self.means.iter().zip(&reference.means).map(|(ours, theirs)| ours - theirs).collect();
        with_seed_noise(self.figure.gap(&reference.figure), Noise::of_mean(&gaps).as_slice())
    }
}

/// The result is never surer than `on_samples`, whose guards against few clusters therefore hold.
fn with_seed_noise(on_samples: Contrast, seeds: &[Noise]) -> Contrast {
    let Contrast { estimate, p } = on_samples;
    let (Some(p), Some(mean), Some((low, high))) = (p, estimate.mean, estimate.interval()) else { return on_samples };
    let Some(of_seeds) = seeds.iter().copied().reduce(Noise::and).filter(|noise| noise.variance > 0.0) else {
        return on_samples;
    };
    let (seed_reach, sample_reach) =
        (seeds.iter().map(|noise| noise.reach()).fold(0.0, f64::hypot), (high - low) / 2.0);
    let (own_low, own_high) = interval::around(mean, seed_reach.hypot(sample_reach));
    // p is read from the distribution of the whole, scaled to agree with the interval.
    let freedom = estimate.clusters as f64 - 1.0;
    let of_samples = Noise { variance: (sample_reach / Student::new(freedom, 1.0).reach(1.0)).powi(2), freedom };
    let student = of_seeds.and(of_samples).student();
    let own_p = student.p_value(student.reach(mean / seed_reach.hypot(sample_reach)));
    let estimate = Estimate { se: estimate.se.map(|se| se.hypot(of_seeds.variance.sqrt())), ..estimate };
    Contrast::tested(estimate, (own_low.min(low), own_high.max(high)), own_p.max(p))
}
