//! One crawl follows every linked count on every page, and compares it with the list that it opens.

use std::{
    collections::{BTreeSet, HashMap},
    sync::LazyLock,
};

use regex::Regex;

use super::{copied_link, finding, links_to, page, tabs, unescaped, untidy};
use crate::{app::TestApp, real_data::wow};

/// Each way in which a page sets a number of samples beside the address of their list. The first that fits stands.
static COUNTS: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    [
        r#"<a LINK>[\d.,]+</a><small>in N samples?<"#,
        r#"<a LINK>N</a>"#,
        r#"<a LINK>[^<]*</a><small>[^<]*n = N<"#,
        r#"<a LINK aria-label="[^"]*[:,] N (?:samples?|trajectory|trajectories)""#,
        r#"<dt><a LINK>(?:[^<]|<[^d]|<d[^d])*<dd>N<"#,
        r#"<a LINK>All N samples?<"#,
        r#" of N samples</span><a LINK>"#,
    ]
    .map(|pattern| pattern.replace("LINK", r#"href="(?<href>[^"]*/samples\?[^"]*)""#).replace('N', r"(?<n>[\d,]+)"))
    .map(|pattern| Regex::new(&pattern).unwrap())
});

fn number(text: &str) -> usize {
    text.replace(',', "").parse().unwrap_or(0)
}

fn counts(html: &str) -> Vec<(String, usize)> {
    let (html, mut places) = (html.replace("<!>", ""), BTreeSet::new());
    let matches = COUNTS.iter().flat_map(|pattern| pattern.captures_iter(&html));
    let first = matches.filter(|groups| places.insert(groups.name("href").unwrap().start()));
    first.map(|groups| (unescaped(&groups["href"]), number(&groups["n"]))).collect()
}

/// The tabs, without the pair that the Compare tab carries.
fn views(html: &str) -> Vec<String> {
    static PAIR: LazyLock<Regex> = LazyLock::new(|| Regex::new("[?&](base|candidate)=[^&]*").unwrap());
    tabs(html).iter().map(|tab| PAIR.replace_all(tab, "").replacen('?', "&", 1)).collect()
}

struct Crawl<'a> {
    app: &'a TestApp,
    slug: &'a str,
    /// Each list's length, by its address.
    lists: HashMap<String, usize>,
    /// How many counts were compared, by the page that they are on.
    compared: HashMap<String, usize>,
}

impl Crawl<'_> {
    fn visit(&mut self, below: &str, address: &str) -> String {
        let html = page(self.app, address);
        self.check_copied_link(address, &html);
        for (index, (list, count)) in counts(&html).into_iter().enumerate() {
            if !self.lists.contains_key(&list) {
                let listed = page(self.app, &list);
                assert!(below == "health" || views(&listed) == views(&html), "{list} changes the view of {address}");
                self.lists.insert(list.clone(), number(finding(&listed).split(' ').next().unwrap()));
                if index % 16 == 0 {
                    self.check_copied_link(&list, &listed);
                    self.check_first_diff(&listed);
                }
            }
            assert_eq!(self.lists[&list], count, "{address} counts {count}, and opens {list}");
            *self.compared.entry(below.into()).or_default() += 1;
        }
        html
    }

    fn check_first_diff(&self, list: &str) {
        for address in links_to(&format!("/b/{}/diff?", self.slug), list).iter().take(1) {
            let diff = page(self.app, address);
            assert_eq!(tabs(&diff), tabs(list), "{address} changes the view");
            let total = finding(list).split(' ').next().unwrap().to_owned();
            assert!(diff.contains(&format!(">1 of {total}</a>")), "{address} is not the first of {total}");
            self.check_copied_link(address, &diff);
        }
    }

    fn check_copied_link(&self, address: &str, html: &str) {
        let copy = page(self.app, &copied_link(self.app, self.slug, html));
        assert_eq!(finding(&copy), finding(html), "the link to {address}");
    }
}

/// Returns how many counts were compared on each page.
fn crawl(app: &TestApp, slug: &str, views: &[&str], more: &[&str]) -> HashMap<String, usize> {
    let mut crawl = Crawl { app, slug, lists: HashMap::new(), compared: HashMap::new() };
    for view in views {
        let first = page(app, &format!("/b/{slug}?{view}"));
        let runs = BTreeSet::from_iter(links_to(&format!("/b/{slug}/runs/"), &first));
        let more = more.iter().map(|below| format!("/b/{slug}/{below}&{view}"));
        for address in tabs(&first).into_iter().chain(runs).chain(more) {
            let below = address.split('?').next().unwrap().split('/').nth(3).unwrap_or_default();
            let html = crawl.visit(below, &address);
            let classes =
                links_to(&format!("/b/{slug}/failures?"), &html).into_iter().filter(|link| link.contains("class="));
            BTreeSet::from_iter(classes).iter().step_by(5).for_each(|link| _ = crawl.visit("mistakes", link));
        }
    }
    crawl.compared
}

#[track_caller]
fn assert_compared(compared: &HashMap<String, usize>, pages: &[&str]) {
    println!("{compared:?}");
    assert!(pages.iter().all(|page| compared.get(*page) >= Some(&10)), "{compared:?}");
}

const WAYS_TO_FAIL: [&str; 3] = ["failed=zero", "failed=skip", "failed=empty"];
const CASCADE_PAGES: [&str; 8] = ["", "tiers", "horizon", "compare", "failures", "mistakes", "runs", "health"];

#[test]
fn on_untidy_cascades() {
    let views =
        [&WAYS_TO_FAIL[..], &["failed=skip&common=true&run=flaky&run=tidy", "tag=team:1&baselines=true&metric=strict"]];
    let more = ["compare?base=flaky&candidate=retried&slices=all", "slices?by=tag:team", "horizon?mode=unbroken"];
    assert_compared(
        &crawl(&untidy("cascade"), "b", &views.concat(), &more),
        &[&CASCADE_PAGES[..], &["shift", "slices"]].concat(),
    );
}

#[test]
fn on_untidy_labels() {
    let more = ["classes?focus=flaky", "classes?focus=retried", "compare?base=flaky&candidate=retried"];
    assert_compared(&crawl(&untidy("label"), "b", &WAYS_TO_FAIL, &more), &["", "shift", "classes", "compare", "runs"]);
}

#[test]
fn on_the_real_data() {
    let Some((app, _)) = wow() else { return };
    let more = ["compare?base=claude-sonnet-4&candidate=gpt-5&slices=all"];
    assert_compared(&crawl(&app, "wow", &WAYS_TO_FAIL, &more), &CASCADE_PAGES);
}
