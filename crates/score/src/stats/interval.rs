//! The 95% interval of one mean. docs/scoring.md says which kind is used when.

use statrs::function::beta::inv_beta_reg;

use super::{balance::Balance, student::Z};

/// With fewer clusters, or fewer of the rarer outcome, than this, the large-sample formulas are too confident.
pub const FEW: usize = 10;

pub(super) type Interval = (f64, f64);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Scores {
    /// Each is 0 or 1.
    Binary,
    Graded,
    /// The figure is not a mean. This variance is added for what its bootstrap cannot see.
    Pooled {
        unseen_variance: f64,
    },
}

/// There must be two clusters or more.
pub(super) fn of_mean(mean: f64, se: f64, n: usize, clusters: usize, balance: Balance, scores: Scores) -> Interval {
    let reach = |se| balance.student(clusters).reach(se);
    match scores {
        Scores::Pooled { unseen_variance } => around(mean, reach(se.hypot(unseen_variance.sqrt()))),
        Scores::Binary if mean > 0.0 && mean < 1.0 => {
            let size = if clusters == n { n as f64 } else { effective_size(mean, reach(se), n as f64, balance) };
            if size < FEW as f64 { clopper_pearson(mean, size) } else { agresti_coull(mean, size) }
        }
        Scores::Graded if se == 0.0 && !(0.0..=1.0).contains(&mean) => around(mean, unseen_share(balance) * mean.abs()),
        Scores::Binary | Scores::Graded if se == 0.0 => {
            let unseen = unseen_share(balance);
            (mean - unseen * mean, mean + unseen * (1.0 - mean))
        }
        Scores::Binary | Scores::Graded => around(mean, reach(se)),
    }
}

pub(super) fn around(centre: f64, reach: f64) -> Interval {
    (centre - reach, centre + reach)
}

/// If all the clusters seen agree, this share of all clusters may still differ: the top of Wilson's interval for none.
pub(super) fn unseen_share(balance: Balance) -> f64 {
    Z * Z / (balance.effective_clusters() + Z * Z)
}

/// How many independent samples would tell as much as `n` clustered ones.
fn effective_size(rate: f64, reach: f64, n: f64, balance: Balance) -> f64 {
    let worst = n / balance.effective_clusters();
    let seen = ((reach / Z).powi(2) * n / (rate * (1.0 - rate))).max(1.0).min(worst);
    // A few failures cannot show how they cluster, so the worst design effect counts as one more of them.
    let rarer = n * rate.min(1.0 - rate);
    n * (rarer + 1.0) / (rarer * seen + worst)
}

/// Wilson's centre with a wider reach. Wilson's own covers as little as 84% for rates near 0 and 1.
fn agresti_coull(rate: f64, size: f64) -> Interval {
    let padded = size + Z * Z;
    let centre = (rate * size + Z * Z / 2.0) / padded;
    let (low, high) = around(centre, Z * (centre * (1.0 - centre) / padded).sqrt());
    (low.max(0.0), high.min(1.0))
}

/// The exact interval. Agresti and Coull's covers as little as 86% at a size of three.
fn clopper_pearson(rate: f64, size: f64) -> Interval {
    // The lower end for less than a fifth of an event is 0 to seven places.
    let lower_end = |events: f64| if events < 0.2 { 0.0 } else { inv_beta_reg(events, size - events + 1.0, 0.025) };
    (lower_end(rate * size), 1.0 - lower_end((1.0 - rate) * size))
}
