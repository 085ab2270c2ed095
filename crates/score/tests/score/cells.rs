//! Totals that come from cells, against the textbook formula over the samples.

use std::{collections::BTreeMap, sync::Arc};

use cascadeboard_model::OnFailure;
use cascadeboard_score::stats::{Cluster, Estimate, Selection, Series, Units};

use crate::column;

const SAMPLES: u32 = 2000;

fn assert_textbook(found: Estimate, scores: impl Iterator<Item = (u32, f64)>) {
    let mut by_world: BTreeMap<u32, Vec<f64>> = BTreeMap::new();
    scores
        .filter(|(_, score)| !score.is_nan())
        .for_each(|(world, score)| by_world.entry(world).or_default().push(score));
    let (n, worlds) = (by_world.values().map(Vec::len).sum::<usize>(), by_world.len() as f64);
    let mean = by_world.values().flatten().sum::<f64>() / n as f64;
    let squares = by_world.values().map(|own| own.iter().map(|score| score - mean).sum::<f64>().powi(2));
    let se = (worlds / (worlds - 1.0) * squares.sum::<f64>()).sqrt() / n as f64;
    assert_eq!((found.n, found.cluster, found.clusters), (n, Cluster::World, by_world.len()));
    assert!((found.mean.unwrap() - mean).abs() < 1e-12 && (found.se.unwrap() - se).abs() < 1e-12, "{found:?}");
}

#[test]
fn a_view_has_the_same_figures_whether_or_not_it_cuts_through_cells() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut codes = |below: u32| (0..SAMPLES).map(|_| random.u32(..below)).collect::<Vec<_>>();
    // Worlds and steps make 28 cells. Tools would make too many, and so cut through them.
    let (worlds, steps, tools) = (codes(7), codes(4), codes(9));
    let [base, candidate] = [codes(12), codes(12)].map(|codes| {
        codes.iter().map(|&code| if code == 11 { f64::NAN } else { f64::from(code) / 10.0 }).collect::<Vec<_>>()
    });
    let units = Units::new(worlds.clone(), (0..SAMPLES).collect(), [tools.clone(), steps.clone()]);
    let all = Selection::new(Arc::new(units), (0..SAMPLES).collect());
    let columns = [column(&base), column(&candidate)];
    let [of_base, of_candidate] = columns.each_ref().map(|column| Series::from(column.values(OnFailure::Zero)));

    let views: [&dyn Fn(usize) -> bool; 5] = [
        &|_| true,
        &|sample| worlds[sample] > 2,
        &|sample| steps[sample] == 1 && worlds[sample] != 4,
        &|sample| tools[sample] < 5,
        &|sample| sample != 17,
    ];
    for keeps in views {
        let (view, kept) =
            (all.filter(|sample| keeps(sample as usize)), || (0..SAMPLES as usize).filter(|&one| keeps(one)));
        assert_textbook(of_base.estimate(&view), kept().map(|sample| (worlds[sample], base[sample])));
        let differences = kept().map(|sample| (worlds[sample], candidate[sample] - base[sample]));
        assert_textbook(of_candidate.minus(of_base, &view).estimate, differences);
    }
}
