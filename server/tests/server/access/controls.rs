//! A page has only the controls that its viewer may use.

use serde_json::json;

use super::{bearer, call, stocked, token};

const ROLES: [&str; 3] = ["read", "write", "admin"];

/// A page, the markup of one of its controls, and the least role that may use it.
const CONTROLS: [(&str, &str, &str); 7] = [
    ("runs", "Add a run", "write"),
    ("runs", "/archive?", "write"),
    ("runs/good", "/archive?", "write"),
    ("profile?ignore=user.name", "Save profile", "write"),
    ("diff?sample=s1", "Add note", "write"),
    ("diff?sample=s1", "/delete\"", "admin"),
    // With no note to read, the card is only its form.
    ("diff?sample=s2", "id=\"notes\"", "write"),
];

#[test]
fn a_control_is_rendered_from_the_least_role_that_may_use_it() {
    let app = stocked();
    app.submit("POST", "/benchmarks/b/notes", json!({"sample": "s1", "author": "Ana", "text": "Odd."})).expect(201);
    let bearers = ROLES.map(|role| bearer(&token(&app, role)));
    // A download waits for the scores, so that the page is not the progress page.
    call(&app, "GET", "/b/b/profile?ignore=user.name&download=effect.csv", &[("authorization", &bearers[0])], "")
        .expect(200);
    for (page, control, least) in CONTROLS {
        let has_control = |(_, bearer): &(&str, &String)| {
            let page = call(&app, "GET", &format!("/b/b/{page}"), &[("authorization", bearer)], "").expect(200);
            page.text.contains(control)
        };
        let offered: Vec<_> = ROLES.into_iter().zip(&bearers).filter(has_control).map(|(role, _)| role).collect();
        let allowed: Vec<_> = ROLES.into_iter().skip_while(|role| *role != least).collect();
        assert_eq!(offered, allowed, "{control} on {page}");
    }
}
