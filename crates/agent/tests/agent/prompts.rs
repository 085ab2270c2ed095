use std::fs;

use cascadeboard_agent::write_prompts;
use serde_json::{Value, json};

use crate::{harness::*, mock::*};

#[test]
fn the_written_files_are_the_built_in_prompts_and_edits_are_kept() {
    let (built_in, written, mock) = (Job::shop(), Job::shop(), Mock::always(says(NO_CHANGE)));
    let folder = written.path("prompts");
    assert_eq!([write_prompts(&folder).unwrap(), write_prompts(&folder).unwrap()], [14, 14]);
    let written = written.with(|it| it.prompts = Some(folder.clone()));
    built_in.run(&mock);
    written.run(&mock);
    assert_eq!(written.about().tags["prompt_hash"], built_in.about().tags["prompt_hash"]);

    fs::write(folder.join("label.md"), "mine").unwrap();
    assert_says(&write_prompts(&folder).unwrap_err(), "label.md: the file is there already");
}

#[test]
fn a_users_file_replaces_a_prompt() {
    let text = "\u{feff}Say {\"a\":{\"b\":1}}.\r\n--- user ---\r\nStep {{ step }} in {\"w\":{{world}}}\r\n";
    let mock = Mock::always(says(NO_CHANGE));
    Job::shop().with_prompt("prompted.md", text).run(&mock);
    let first = &mock.seen()[0];
    assert_eq!((first.of_role("system")[0], first.user()), (r#"Say {"a":{"b":1}}."#, r#"Step 1 in {"w":shop}"#));
}

#[test]
fn a_faulty_prompt_is_refused_before_any_call() {
    let mock = Mock::always(says(NO_CHANGE));
    let faults = [
        ("prompted.md", "{{action}}\n{{changes}}", r#"prompted.md line 2: there is no placeholder "changes""#),
        ("prompted.md", "{{rules}}", "prompted.md can use {{world}}"),
        ("engine.md", "{{stat}}", "engine.md line 1"),
        ("prompted.md", "Guess.", "the same for every sample"),
        ("promted.md", "{{action}}", "promted.md: no prompt has this name"),
        ("prompted.txt", "{{action}}", "the folder has no prompt file"),
    ];
    for (name, text, phrase) in faults {
        assert_says(&Job::shop().with_prompt(name, text).fail(&mock), phrase);
    }
    assert_eq!(mock.requests(), 0);
}

#[test]
fn the_fine_tuning_example_asks_as_the_training_examples_do() {
    let job = Job::shop().with(|it| it.prompts = Some(in_repository("examples/finetune/prompts")));
    let mock = Mock::always(says(NO_CHANGE));
    job.run(&mock);
    let mut examples = Vec::new();
    cascadeboard_gym::Gym::open(&job.path("")).unwrap().export_training(&mut examples).unwrap();
    let example: Value = serde_json::Deserializer::from_slice(&examples).into_iter().next().unwrap().unwrap();
    let sample = job.truth().remove(0);
    let question =
        format!("World: shop\nState: {}\nAction: {}", sample.state.unwrap().text(), sample.action.unwrap().text());
    assert_eq!(mock.seen()[0].body["messages"], json!([example["messages"][0], {"role": "user", "content": question}]));
}
