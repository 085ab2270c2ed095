//! The export of every score.

use serde_json::{Value, json};

use super::FIELDS;
use crate::app::{TestApp, record, with};

fn app() -> (TestApp, String) {
    let app = TestApp::with_two_splits();
    let header = json!({"run": {"model": "m", "tags": {"seed": 1}}});
    let answered = with(record("0", &FIELDS[..5]), json!({"metrics": {"f1": 0.4, "step": 7}, "input_tokens": 12}));
    let id = app.run("-r", [header, answered, json!({"id": "12", "error": "timed out"})]);
    (app, id)
}

#[test]
fn csv_has_a_row_for_each_run_and_sample_of_the_view() {
    let (app, id) = app();
    let csv = app.get("/api/v1/benchmarks/b/scores?format=csv&world=w0&world=w1&split=validation").expect(200).text;
    let expected = [
        "run,sample,status,iou,strict,precision,recall,exact,f1,metrics.step,world,split,trajectory,step,tool,tags.team,latency_ms,input_tokens,output_tokens,cost_usd,run_id,model,method,run_tags.seed".into(),
        format!("'-r,0,answered,0.5,0.5,1,0.5,0,0.4,7,w0,validation,,,,'=red,,12,,,{id},m,,1"),
        format!("'-r,1,absent,,,,,,,,w1,validation,,,,'=red,,,,,{id},m,,1"),
    ];
    assert_eq!(csv.lines().collect::<Vec<_>>(), expected);
    assert_eq!(app.words("export scores --benchmark b --world w0 --world w1 --split validation").expect(0).text, csv);
}

#[test]
fn json_lines_keep_text_as_it_is_and_follow_the_views_settings() {
    let (app, _) = app();
    let failed = |view: &str| {
        let lines = app.get(&format!("/api/v1/benchmarks/b/scores?format=jsonl{view}")).expect(200).text;
        assert_eq!(lines.lines().count(), 24);
        let row: Value = serde_json::from_str(lines.lines().nth(12).unwrap()).unwrap();
        json!([row["run"], row["tags.team"], row["status"], row["iou"]])
    };
    assert_eq!(
        [failed(""), failed("&failed=skip")],
        [json!(["-r", "=red", "failed", 0.0]), json!(["-r", "=red", "failed", null])]
    );
}
