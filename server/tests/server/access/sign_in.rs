//! Trading a token for a cookie.

use cascadeboard_board::{Urls, access::SESSION_SECONDS};
use cascadeboard_testing::ScratchDatabase;

use super::{bearer, call, cookie, request, stocked, token};
use crate::app::{TestApp, TestResponse, encoded};

fn sign_in(app: &TestApp, secret: &str, back: &str) -> TestResponse {
    call(app, "POST", "/sign-in", &[], &format!("token={secret}&back={}", encoded(back)))
}

#[test]
fn signing_in_leads_back_to_the_page_and_signing_out_ends_the_session() {
    let app = stocked();
    let secret = token(&app, "read");
    let wall = app.get("/b/b/tiers?metric=strict").expect(401).text;
    assert!(wall.contains(r#"value="/b/b/tiers?metric=strict""#) && !wall.contains("poor"));

    let reply = sign_in(&app, &secret, "/b/b/tiers?metric=strict").expect(303);
    assert_eq!(reply.header("location"), "/b/b/tiers?metric=strict");
    assert!(!reply.header("set-cookie").contains(&secret[4..]));
    let session = [("cookie", &*cookie(&reply))];
    call(&app, "GET", "/b/b", &session, "").expect(200);
    call(&app, "POST", "/b/b/notes", &session, "").expect(403);

    call(&app, "POST", "/sign-out", &session, "").expect(303);
    call(&app, "GET", "/b/b", &session, "").expect(401);
}

#[test]
fn revoking_a_token_signs_its_browsers_out() {
    let app = TestApp::new();
    let session = cookie(&sign_in(&app, &token(&app, "write"), "/"));
    call(&app, "GET", "/", &[("cookie", &session)], "").expect(200);
    app.cli(&["token", "revoke", "write"]).expect(0);
    call(&app, "GET", "/", &[("cookie", &session)], "").expect(401);
}

#[test]
fn signing_in_never_leads_to_another_site() {
    let app = TestApp::new();
    let secret = token(&app, "read");
    for back in ["https://other.example", "//other.example", "/\\other.example", "/\t/other.example"] {
        assert_eq!(sign_in(&app, &secret, back).header("location"), "/");
    }
}

#[test]
fn the_cookie_keeps_to_the_base_path_and_is_secure_only_behind_https() {
    let app = TestApp::on(ScratchDatabase::create(), Urls::new("", "/tools/board"));
    let body = format!("token={}", token(&app, "read"));
    let attributes = |path: &str, scheme: &str| {
        let reply = call(&app, "POST", path, &[("x-forwarded-proto", scheme)], &body);
        let mut attributes: Vec<_> = reply.header("set-cookie").split("; ").skip(1).collect();
        attributes.sort();
        attributes.join(" ")
    };
    let lasting = |seconds: u32| format!("HttpOnly Max-Age={seconds} Path=/tools/board SameSite=Lax");
    assert_eq!(attributes("/sign-in", "http"), lasting(SESSION_SECONDS));
    assert_eq!(attributes("/sign-in", "https"), lasting(SESSION_SECONDS) + " Secure");
    assert_eq!(attributes("/sign-out", "http"), lasting(0));
}

#[test]
fn a_session_is_found_among_the_malformed_cookies_of_other_sites() {
    let app = TestApp::new();
    let session = cookie(&sign_in(&app, &token(&app, "read"), "/"));
    let cookies = [b"latin=caf\xe9; nameless;; ", session.as_bytes(), b"; last=1"].concat();
    let mut request = request("GET", "/", &[], "");
    request.headers_mut().insert("cookie", cookies.try_into().unwrap());
    app.send(request).expect(200);
}

#[test]
fn ten_wrong_tokens_stop_sign_ins_but_not_good_bearers() {
    let app = TestApp::new();
    let secret = token(&app, "read");
    for _ in 0..10 {
        assert!(sign_in(&app, "wrong", "/").expect(401).text.contains("that token is wrong"));
    }
    assert_eq!(sign_in(&app, &secret, "/").expect(429).header("retry-after"), "60");
    call(&app, "GET", "/api/v1/revision", &[("authorization", "Bearer wrong")], "").expect(401);
    call(&app, "GET", "/api/v1/revision", &[("authorization", &bearer(&secret))], "").expect(200);
}
