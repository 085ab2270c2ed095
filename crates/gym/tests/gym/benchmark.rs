//! What holds of every generated gym.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use cascadeboard_gym::{GenerateOptions, Split, world::World};
use serde_json::Value;

use crate::fixtures::{BENCHMARK, SHOP, TestGym, lines, list, text};

#[test]
fn a_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let bytes = |seed, threads| {
        let options = GenerateOptions { seed, worlds: 3, transitions: 120, ..GenerateOptions::default() };
        let gym =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| TestGym::new(options));
        let files = gym.world_files().into_iter().chain([gym.path("benchmark.jsonl"), gym.path("train.jsonl")]);
        files.map(|path| fs::read(path).unwrap()).collect::<Vec<_>>()
    };
    let first = bytes(7, 1);
    assert!(first == bytes(7, 3));
    assert!(first.iter().zip(bytes(8, 1)).all(|(one, other)| *one != other));
}

#[test]
fn the_counts_are_those_of_the_file() {
    let gym = TestGym::invented(4, 83);
    let file = lines(&fs::read(gym.path("benchmark.jsonl")).unwrap());
    assert_eq!(file[0]["benchmark"]["simulated"], true);
    assert_eq!((file.len() - 1, gym.generated.transitions, gym.generated.trajectories), (83, 83, 17));
    assert_eq!(gym.generated.splits, [(Split::InDistribution, 33), (Split::ConfigShift, 25), (Split::WorldShift, 25)]);
    assert_eq!(gym.generated.changes, file.iter().map(|sample| list(sample, "changes").len()).sum::<usize>());
}

#[test]
fn worlds_span_the_industries_and_sizes_and_their_rules_shift() {
    let gym = TestGym::invented(18, 1);
    let mut kinds = BTreeSet::new();
    for path in gym.world_files().iter().filter(|path| !path.parent().unwrap().ends_with("shifted")) {
        let world = World::read(path).unwrap();
        assert!((8..=20).contains(&world.dictionary.0.len()));
        kinds.insert(world.tags.clone());
        let Ok(shifted) = World::read(&gym.path("worlds/shifted").join(path.file_name().unwrap())) else { continue };
        let pairs = || world.rules.iter().zip(&shifted.rules);
        assert!(shifted.rules.len() > world.rules.len());
        assert!(
            pairs().any(|(_, after)| !after.active) && pairs().any(|(before, after)| after.active && before != after)
        );
        assert_eq!(shifted.records, world.records);
    }
    assert_eq!(kinds.len(), 6 * 3);
}

#[test]
fn only_world_shift_has_worlds_that_were_not_trained_on() {
    let gym = TestGym::invented(4, 225);
    let worlds = |samples: Vec<Value>, split: &str| -> BTreeSet<String> {
        samples.iter().filter(|sample| sample["split"] == split).map(|sample| text(sample, "world").into()).collect()
    };
    let trained = worlds(gym.samples("train.jsonl"), "train");
    assert_eq!(trained.len(), 3);
    assert_eq!(worlds(gym.benchmark(), "in_distribution"), trained);
    assert_eq!(worlds(gym.benchmark(), "config_shift"), trained);
    assert_eq!(worlds(gym.benchmark(), "world_shift").difference(&trained).count(), 1);
}

#[test]
fn training_shares_no_trajectory_even_where_few_are_possible() {
    let coin = r#"{"tables": {"u_coin": {"u_side": {"type": "choice", "choices": ["a", "b", "c"]}}},
                   "actions": [{"operation": "update", "table": "u_coin", "fields": ["u_side"]}],
                   "records": {"u_coin": {"C": {"u_side": "a"}}}}"#;
    let gym = TestGym::of(coin, 100);
    let actions = |samples: Vec<Value>| -> BTreeSet<String> {
        samples.chunks(5).map(|steps| steps.iter().map(|step| step["action"].to_string()).collect()).collect()
    };
    assert!(actions(gym.benchmark()).is_disjoint(&actions(gym.samples("train.jsonl"))));
    assert!((1..100).contains(&gym.generated.training_transitions));
}

#[test]
fn training_names_no_rule() {
    let training = fs::read_to_string(TestGym::of(SHOP, 100).path("train.jsonl")).unwrap();
    assert!(training.contains("u_reserved") && !training.contains("Reserve stock") && !training.contains(r#""tier""#));
}

#[test]
fn every_step_has_the_same_mix_of_tools() {
    let mut mixes = vec![BTreeMap::new(); 5];
    for sample in BENCHMARK.iter() {
        let mix = &mut mixes[sample["step"].as_u64().unwrap() as usize - 1];
        *mix.entry((text(sample, "split"), text(&sample["action"], "tool"))).or_insert(0) += 1;
    }
    assert!(mixes[0].len() > 30 && mixes.iter().all(|mix| *mix == mixes[0]));
}

#[test]
fn all_tiers_are_filled_and_cascades_vary() {
    for tier in 1..=3 {
        let having = BENCHMARK.iter().filter(|it| list(it, "changes").iter().any(|change| change["tier"] == tier));
        assert!(having.count() > BENCHMARK.len() / 20, "tier {tier}");
    }
    let sizes: BTreeSet<_> = BENCHMARK.iter().map(|sample| list(sample, "changes").len()).collect();
    assert!(sizes.contains(&0) && sizes.last() >= Some(&20), "{sizes:?}");
}

#[test]
fn every_rules_change_has_an_earlier_cause_and_starts_from_the_state() {
    for sample in BENCHMARK.iter() {
        let mut state = sample["state"].clone();
        for (index, change) in list(sample, "changes").iter().enumerate() {
            assert!(change["tier"] != 2 || change["rule"].is_string(), "{change}");
            assert!(change["tier"] != 1 || change["rule"].is_null(), "{change}");
            let is_caused = change["cause"].as_u64().is_some_and(|cause| cause < index as u64);
            assert!(is_caused || change["rule"].is_null() || index == 0, "{sample}");
            let row = &mut state[text(change, "table")][text(change, "record")];
            if row.is_object() && change["field"] != "DELETED" {
                let old = std::mem::replace(&mut row[text(change, "field")], change["new"].clone());
                assert_eq!(old.as_str().unwrap_or_default(), change["old"], "{sample}");
            }
        }
    }
}

#[test]
fn a_confounded_gym_shares_no_id_with_a_plain_one() {
    let ids = |confounded| -> BTreeSet<String> {
        let gym =
            TestGym::new(GenerateOptions { worlds: 1, transitions: 50, confounded, ..GenerateOptions::default() });
        gym.benchmark().iter().map(|sample| text(sample, "id").into()).collect()
    };
    assert!(ids(true).is_disjoint(&ids(false)));
}
