//! Signing in, what a refusal says, and where the credentials go.

use cascadeboard_testing::servicenow::{API_KEY, CLIENT_ID, CLIENT_SECRET, Faults, PASSWORD, Reply, StandIn, TOKEN};
use serde_json::json;

use crate::harness::{BASIC, DAY, Out, Variables, assert_says, instance};

const CLIENT: Variables = &[("SERVICENOW_CLIENT_ID", CLIENT_ID), ("SERVICENOW_CLIENT_SECRET", CLIENT_SECRET)];
const KEY: Variables = &[("SERVICENOW_API_KEY", API_KEY)];
const STALE: Variables = &[("SERVICENOW_TOKEN", "zq-stale")];

#[test]
fn every_kind_of_credentials_reads_and_reaches_no_file() {
    // The pull takes 15 requests, and so four tokens.
    for (variables, grants) in [
        (BASIC, &[][..]),
        (KEY, &[]),
        (&[("SERVICENOW_TOKEN", TOKEN)], &[]),
        (CLIENT, &["client_credentials"; 4]),
        (&[CLIENT, STALE].concat(), &["client_credentials"; 4]),
        (&[CLIENT, BASIC].concat(), &["password"; 4]),
    ] {
        let (stand_in, out) =
            (StandIn::start(instance(Faults { token_uses: Some(4), ..Faults::default() })), Out::new());
        out.pull_with(&stand_in, variables, [DAY, DAY]).unwrap();
        out.assert_has(0..100);
        assert!(out.files().iter().all(|name| !out.read(name).contains("zq")));

        let (reads, others): (Vec<_>, _) = stand_in.requests().into_iter().partition(|request| request.method == "GET");
        assert!(reads.iter().all(|read| read.table().is_some() && !format!("{:?}", read.parameters).contains("zq")));
        assert!(others.iter().all(|request| request.path == "/oauth_token.do"));
        assert_eq!(Vec::from_iter(others.iter().map(|request| request.parameter("grant_type"))), grants);
    }
}

#[test]
fn a_refusal_names_its_usual_cause() {
    let none = Faults::default;
    let cases: [(Faults, Variables, &str); 10] = [
        (none(), &[BASIC[0], ("SERVICENOW_PASSWORD", "zq-wrong")], "restrict basic authentication"),
        (none(), &[CLIENT[0], ("SERVICENOW_CLIENT_SECRET", "zq-wrong")], "grant_type.enabled"),
        (none(), &[("SERVICENOW_API_KEY", "zq-wrong")], "check SERVICENOW_API_KEY"),
        (none(), STALE, "may have expired"),
        (Faults { token_uses: Some(0), ..none() }, CLIENT, "refused the credentials"),
        (Faults { mfa: true, ..none() }, BASIC, "(MFA)"),
        (Faults { forbidden_tables: vec!["sys_audit".into()], ..none() }, BASIC, "may not read sys_audit"),
        (Faults { hibernating: Some(200), ..none() }, BASIC, "is hibernating"),
        (Faults { hibernating: Some(502), ..none() }, KEY, "is hibernating"),
        (Faults { hibernating: Some(200), ..none() }, CLIENT, "is hibernating"),
    ];
    for (faults, variables, words) in cases {
        let out = Out::new();
        assert_says(out.pull_with(&StandIn::start(instance(faults)), variables, [DAY, DAY]), words);
        assert_eq!(out.manifest()["complete"], false);
    }
}

#[test]
fn a_wrong_password_is_tried_once_so_that_the_user_is_not_locked_out() {
    let stand_in = StandIn::start(instance(Faults::default()));
    assert!(Out::new().pull_with(&stand_in, &[BASIC[0], ("SERVICENOW_PASSWORD", "x")], [DAY, DAY]).is_err());
    assert_eq!(stand_in.requests().len(), 1);
}

#[test]
fn secrets_that_the_server_quotes_are_redacted() {
    for (variables, said) in [(BASIC, "Basic ***"), (CLIENT, "Bearer *** "), (KEY, ": *** ")] {
        let stand_in = StandIn::intercepting(instance(Faults::default()), move |request, _| {
            request.table()?;
            let sent = request.headers.get("authorization").or(request.headers.get("x-sn-apikey")).unwrap();
            let decoded = if variables == BASIC { PASSWORD } else { "-" };
            Some(Reply::new(403, json!({"error": {"message": format!("{sent} {decoded}")}})))
        });
        assert_says(Out::new().pull_with(&stand_in, variables, [DAY, DAY]), said);
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = StandIn::start(instance(Faults::default()));
    for (status, variables) in [(302, BASIC), (307, KEY), (307, CLIENT)] {
        let target = format!("{}/login?key=zq", elsewhere.url());
        let redirect = move |_: &_, _: &mut _| Some(Reply::new(status, "").with("Location", &target));
        let stand_in = StandIn::intercepting(instance(Faults::default()), redirect);
        assert_says(Out::new().pull_with(&stand_in, variables, [DAY, DAY]), "/login, and credentials are not sent on");
    }
    assert!(elsewhere.requests().is_empty());
}
