//! Every sentence, count, link and export says what the data does, on data with failed and absent samples.

mod claims;
mod counts;
mod cuts;
mod exports;
mod navigation;

use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;
use serde_json::{Value, json};

use crate::app::{TestApp, record, with};

/// Twelve trajectories of three steps. `tidy` answers all, `flaky` fails on some and lacks others, and `retried` has two
/// trials a sample, either of which may fail. `task` is `cascade` or `label`.
fn untidy(task: &str) -> TestApp {
    let (app, mut random) = (TestApp::new(), Rng::with_seed(5));
    let mut answer = move |id: u32| {
        let fields: Vec<_> = (0..8)
            .map(|field| (field, random.u8(..4)))
            .filter(|(_, value)| *value < 2)
            .map(|(field, value)| format!("t{}.f{field}={value}", field % 3))
            .collect();
        let mut line = record(&id.to_string(), &fields.iter().map(String::as_str).collect::<Vec<_>>());
        for (place, change) in line["changes"].as_array_mut().unwrap().iter_mut().enumerate() {
            *change = with(change.clone(), json!({"tier": 1 + place % 3, "rule": format!("rule {}", place % 2)}));
        }
        if task == "label" {
            json!({"id": id.to_string(), "label": (["a", "b", "c"][random.usize(..3)])})
        } else {
            line
        }
    };
    let keys = |id: u32| {
        json!({"split": (["in_distribution", "shift"][id as usize / 18]), "trajectory": format!("t{}", id / 3), "step": 1 + id % 3,
            "action": {"tool": format!("tool{}", id % 4)}, "tags": {"team": format!("{}", id % 2)}})
    };
    let samples: Vec<_> = (0..36).map(|id| with(answer(id), keys(id))).collect();
    app.benchmark([json!({"benchmark": {"task": task}})].into_iter().chain(samples));
    let failure = |id: u32| json!({"id": id.to_string(), "error": (["timed out", "refused"][id as usize % 2])});
    app.run("tidy", (0..36).map(|id| with(answer(id), json!({"cost_usd": 0.5}))));
    app.run("flaky", (0..36).filter(|id| id % 7 != 0).map(|id| if id % 5 < 2 { failure(id) } else { answer(id) }));
    let trials = (0..36).flat_map(|id| [1, 2].map(|trial| (id, trial)));
    let trial = |(id, trial): (u32, u32)| {
        with(if id % (2 + trial) == 0 { failure(id) } else { answer(id) }, json!({"trial": trial}))
    };
    app.run("retried", trials.map(trial));
    app
}

fn unescaped(html: &str) -> String {
    html.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}

/// The first group of each match of `pattern`.
fn found(pattern: &Regex, html: &str) -> Vec<String> {
    pattern.captures_iter(html).map(|groups| unescaped(&groups[1])).collect()
}

/// A page's HTML, once nothing on it is still being worked out.
#[track_caller]
pub fn page(app: &TestApp, address: &str) -> String {
    loop {
        let reply = app.get(address.split('#').next().unwrap());
        assert_eq!(reply.status, 200, "{address}: {}", reply.text.split("<main").last().unwrap());
        if !reply.text.contains("http-equiv=\"refresh\"") {
            return without_marks(&reply.text);
        }
    }
}

pub fn finding(html: &str) -> String {
    static FINDING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"class="finding[^"]*">(.*?)</p>"#).unwrap());
    unescaped(&without_marks(&FINDING.captures(html).unwrap()[1]))
}

/// Without the markup that sets runs' names apart.
pub fn without_marks(html: &str) -> String {
    ["<strong>", "</strong>", "<!>"].iter().fold(html.into(), |html: String, mark| html.replace(mark, ""))
}

/// The addresses of a page's links that start with `path`.
pub fn links_to(path: &str, html: &str) -> Vec<String> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"<a [^>]*?href="([^"]*)"#).unwrap());
    found(&LINK, html).into_iter().filter(|address| address.starts_with(path)).collect()
}

/// Without the pair that the Compare tab may carry, which is no part of the view.
fn tabs(html: &str) -> Vec<String> {
    static PAIR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[?&]base=\w+&candidate=\w+").unwrap());
    let tabs = links_to("/", html.split("aria-label=\"Views\"").nth(1).unwrap().split("</nav>").next().unwrap());
    tabs.iter().map(|tab| PAIR.replace(tab, "").into()).collect()
}

/// The address that "Copy link" on this page leads to.
#[track_caller]
fn copied_link(app: &TestApp, slug: &str, html: &str) -> String {
    static FIELD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"name="(page|query)" value="([^"]*)"#).unwrap());
    let form = html.split("id=\"copy-link\"").nth(1).unwrap().split("</form>").next().unwrap();
    let fields: Value = FIELD.captures_iter(form).map(|field| (field[1].to_owned(), unescaped(&field[2]))).collect();
    let link = app.submit("POST", &format!("/benchmarks/{slug}/links"), fields).expect(201).json();
    app.get(link["url"].as_str().unwrap()).header("location").into()
}
