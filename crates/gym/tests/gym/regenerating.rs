//! Generating into a folder that already has files.

use std::fs;

use cascadeboard_gym::{Error, GenerateOptions, Generated, generate};
use tempfile::TempDir;

use crate::fixtures::{SHOP, TestGym};

fn small(worlds: usize) -> GenerateOptions {
    GenerateOptions { worlds, transitions: 5, ..GenerateOptions::default() }
}

fn again(gym: &TestGym, options: GenerateOptions) -> Result<Generated, Error> {
    generate(&gym.path(""), &options)
}

#[test]
fn a_users_own_samples_are_left_alone() {
    let named_alike = r#"{"benchmark":{"name":"gym","task":"cascade","description":"Recorded"}}"#;
    for file in ["benchmark.jsonl", "train.jsonl"] {
        for text in [r#"{"id":"a","changes":[]}"#, named_alike] {
            let dir = TempDir::new().unwrap();
            fs::write(dir.path().join(file), text).unwrap();
            let error = generate(dir.path(), &small(1)).unwrap_err();
            assert!(
                error.is_bad_input() && error.to_string().contains(&format!("{file}: this is not a gym's")),
                "{error}"
            );
            assert_eq!(fs::read_to_string(dir.path().join(file)).unwrap(), text);
            assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
        }
    }
}

#[test]
fn an_edited_or_added_world_is_never_lost() {
    let elsewhere = TestGym::new(small(1));
    let from = |gym: &TestGym| GenerateOptions { from: Some(gym.path("worlds")), ..small(1) };
    let name = elsewhere.world_files()[0].file_name().unwrap().to_str().unwrap().to_owned();
    for file in [format!("worlds/{name}"), format!("worlds/shifted/{name}"), "worlds/shop.json".into()] {
        let gym = TestGym::new(small(1));
        let edited = fs::read_to_string(gym.path(&file)).unwrap_or(SHOP.into()) + "\n";
        fs::write(gym.path(&file), &edited).unwrap();
        // The second time, the gym has been generated from the edit.
        for _ in 0..2 {
            for options in [small(1), from(&elsewhere)] {
                let error = again(&gym, options).unwrap_err();
                assert!(
                    error.is_bad_input() && error.to_string().contains(&format!("{file}: this world was")),
                    "{error}"
                );
                assert_eq!(gym.benchmark().len(), 5);
            }
            again(&gym, from(&gym)).unwrap();
            assert_eq!(fs::read_to_string(gym.path(&file)).unwrap(), edited);
        }
    }
}

#[test]
fn a_smaller_gym_leaves_no_world_of_the_larger() {
    let gym = TestGym::new(small(4));
    fs::write(gym.path("worlds/notes.txt"), "mine").unwrap();
    again(&gym, small(2)).unwrap();
    // Two worlds, the shift of the one that is trained on, and the notes.
    assert_eq!(gym.world_files().len(), 4);
    assert_eq!(again(&gym, GenerateOptions { from: Some(gym.path("worlds")), ..small(1) }).unwrap().worlds, 2);
    again(&gym, small(1)).unwrap();
}
