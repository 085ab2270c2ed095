//! Forms with no script: nothing that was typed or uploaded is lost.

use regex::Regex;

use crate::{
    app::{TestApp, TestResponse, encoded, lines, record},
    snapshots::PageText,
    truthful::page,
};

fn app() -> TestApp {
    let app = TestApp::new();
    app.benchmark([record("s", &["t.a"])]);
    app.run("r", [record("s", &[])]);
    app
}

fn post(app: &TestApp, path: &str, fields: &[(&str, &str)]) -> TestResponse {
    let body: Vec<_> = fields.iter().map(|(name, value)| format!("{name}={}", encoded(value))).collect();
    app.request("POST", path, "application/x-www-form-urlencoded", body.join("&"))
}

#[track_caller]
fn assert_beside(html: &str, field: &str, error: &str) {
    let pattern = format!(r#"name="{field}"[^>]*aria-invalid="true"(?s:.)*?<p id="{field}-error"[^>]*>[^<]*{error}"#);
    assert!(Regex::new(&pattern).unwrap().is_match(html), "{}", PageText::of(html).text);
}

#[test]
fn a_refused_note_comes_back_in_its_form_and_one_sent_twice_is_stored_once() {
    let (app, long) = (app(), "x".repeat(61));
    let fields = |labels, revision| {
        [
            ("sample", "s"),
            ("back", "/b/b/diff?sample=s#notes"),
            ("text", "a <b>"),
            ("author", "me"),
            ("labels", labels),
            ("revision", revision),
        ]
    };
    let refused = post(&app, "/b/b/notes", &fields(&long, "2")).expect(400).text;
    assert_beside(&refused, "labels", "too long");
    assert!(refused.contains("a &lt;b&gt;</textarea>") && refused.contains(&long) && refused.contains("Audit log"));
    for (revision, stored) in [("2", 1), ("2", 1), ("4", 2)] {
        post(&app, "/b/b/notes", &fields("", revision)).expect(303);
        assert_eq!(app.ask("b")["notes"], stored);
    }
}

#[test]
fn a_refused_profile_comes_back_with_its_patterns() {
    let (app, long) = (app(), "x".repeat(501));
    let bad_name = post(&app, "/b/b/profiles", &[("name", "No Noise"), ("ignore", "t.*\r\nu.*")]).expect(400).text;
    assert_beside(&bad_name, "name", "cannot be named");
    assert!(bad_name.contains("u.*</textarea>"));
    assert_beside(
        &post(&app, "/b/b/profiles", &[("name", "ok"), ("ignore", &long)]).expect(400).text,
        "ignore",
        "not a pattern",
    );
    assert_beside(&page(&app, &format!("/b/b/profile?ignore={long}")), "ignore", "not a pattern");
    let saved = post(&app, "/b/b/profiles", &[("name", "ok"), ("ignore", "t.*"), ("metric", "strict")]).expect(303);
    assert_eq!(saved.header("location"), "/b/b?metric=strict&profile=ok");
    assert_beside(
        &post(&app, "/b/b/profiles", &[("name", "ok"), ("ignore", "u.*")]).expect(409).text,
        "name",
        "already there",
    );
}

#[test]
fn a_profile_is_saved_as_the_released_form_sent_it() {
    let saved =
        post(&app(), "/b/b/profiles", &[("name", "plain"), ("base", "content"), ("back", "/b/b/tiers?failed=skip")]);
    assert_eq!(saved.expect(303).header("location"), "/b/b/tiers?failed=skip&profile=plain");
}

/// A field whose name has a slash is a file: `file/NAME`.
fn import(app: &TestApp, fields: &[(&str, &str)]) -> TestResponse {
    let part = |(name, content): &(&str, &str)| {
        let name = name.replace('/', "\"; filename=\"");
        format!("--b\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{content}\r\n")
    };
    app.request(
        "POST",
        "/import",
        "multipart/form-data; boundary=b",
        fields.iter().map(part).collect::<String>() + "--b--\r\n",
    )
}

fn hidden(html: &str, name: &str) -> String {
    Regex::new(&format!(r#"type="hidden" name="{name}" value="([^"]*)"#)).unwrap().captures(html).unwrap()[1].into()
}

#[test]
fn files_of_several_formats_are_uploaded_once_and_a_refusal_keeps_their_columns() {
    let (app, native) = (app(), lines([record("s", &["t.a"])]));
    let files = [("file/one.jsonl", native.as_str()), ("file/two.csv", "id,table,attribute,old,new\ns,t,a,,1\n")];
    let first = import(&app, &[&files[..], &[("benchmark", "b"), ("dry_run", "true")]].concat()).expect(400).text;
    assert!(!PageText::of(&first).text.contains("--"), "{}", PageText::of(&first).text);
    let (upload, headers) = (hidden(&first, "upload"), hidden(&first, "headers"));
    let mapped =
        [("upload", upload.as_str()), ("headers", &headers), ("benchmark", "b"), ("column.field", "attribute")];
    let with = |more: &[(&str, &str)]| import(&app, &[&mapped[..], more].concat());

    let taken = with(&[("name", "r"), ("dry_run", "true")]).expect(409).text;
    assert!(PageText::of(&taken).text.contains("(*attribute: attribute)"));
    assert_beside(&taken, "name", "already there");
    assert!(with(&[("as.1", "native"), ("dry_run", "true")]).expect(400).text.contains("two.csv"));
    with(&[("as.0", "native"), ("as.1", "table")]).expect(303);
    assert_eq!(app.ask("b")["runs"], 3);
    assert!(with(&[]).expect(410).text.contains("no longer has the files"));
}

#[test]
fn a_file_that_holds_a_run_too_says_so() {
    let (app, file) = (
        TestApp::new(),
        std::fs::read_to_string(cascadeboard_testing::in_repository("examples/formats/inspect.json")).unwrap(),
    );
    let says_so = |choice| {
        let fields = [("file/log.json", file.as_str()), ("benchmark", choice), ("name", "n"), ("dry_run", "true")];
        import(&app, &fields).expect(200).text.contains("holds a run as well")
    };
    assert!(says_so("") && !says_so("*"));
}
