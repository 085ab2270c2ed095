//! A note or a review is its token's.

use serde_json::{Value, json};

use super::{bearer, call, stocked, text};

#[test]
fn only_the_token_that_wrote_something_edits_it_and_an_admin_may_delete_it() {
    let app = stocked();
    let early = app
        .submit("POST", "/benchmarks/b/notes", json!({"run": "good", "author": "first", "text": "early"}))
        .expect(201)
        .json();
    let [first, second, admin] = [("first", "write"), ("second", "write"), ("admin", "admin")].map(|(name, role)| {
        bearer(app.cli(&["token", "create", name, "--role", role]).expect(0).text.lines().next().unwrap())
    });
    let send = |who: &str, method, path: &str, body: Value| {
        call(&app, method, &format!("/api/v1/benchmarks/b/{path}"), &[("authorization", who)], &body.to_string())
    };
    let note = send(&first, "POST", "notes", json!({"sample": "s1", "text": "mine"})).expect(201).json();
    let forged = send(&second, "POST", "notes", json!({"reply_to": note["id"], "author": "first", "text": "answer"}))
        .expect(201)
        .json();
    assert_eq!(
        [&note["author"], &note["token"], &forged["author"], &forged["token"], &forged["sample"]],
        ["first", "first", "first", "second", "s1"]
    );
    assert!(call(&app, "GET", "/b/b/diff?sample=s1", &[("authorization", &admin)], "").text.contains("token: second"));

    let review = json!({"title": "t", "base": "poor", "candidate": "good"});
    let [note, early, forged] = [note, early, forged].map(|note| format!("notes/{}", text(&note["id"])));
    let stored = format!("reviews/{}", text(&send(&first, "POST", "reviews", review.clone()).expect(201).json()["id"]));
    for (path, method, edit) in [(&note, "PATCH", json!({"text": "edited"})), (&stored, "PUT", review)] {
        for other in [&second, &admin] {
            send(other, method, path, edit.clone()).expect(403);
        }
        send(&second, "DELETE", path, json!({})).expect(403);
        assert!(send(&first, method, path, edit).expect(200).json()["edited"].is_string());
        send(&first, "DELETE", path, json!({})).expect(204);
    }
    send(&first, "DELETE", &early, json!({})).expect(403);
    assert!(
        call(&app, "GET", "/b/b/notes", &[("authorization", &admin)], "").text.contains("a reply to a deleted note")
    );
    [early, forged].iter().for_each(|note| _ = send(&admin, "DELETE", note, json!({})).expect(204));
}
