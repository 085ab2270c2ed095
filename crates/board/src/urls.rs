//! Builds every address, from a base path that is known only at run time.

use cascadeboard_model::{Keyword, Page, Params};

#[derive(Debug, Clone, Default)]
pub struct Urls {
    /// The scheme and host of `--public-url`, or empty.
    origin: String,
    /// Empty, or like `/tools/board`.
    base: String,
}

impl Urls {
    pub fn new(origin: &str, base: &str) -> Self {
        Self { origin: origin.trim_end_matches('/').into(), base: base.trim_end_matches('/').into() }
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub fn base(&self) -> &str {
        &self.base
    }

    /// `path` starts with a slash and holds only fixed words, slugs and ids. Users' text travels in `params`.
    pub fn at(&self, path: &str, params: &Params) -> String {
        let mut url = format!("{}{path}", self.base);
        if !params.is_empty() {
            url.push('?');
            url.push_str(&Self::query_of(params));
        }
        url
    }

    pub fn path(&self, path: &str) -> String {
        self.at(path, &Params::default())
    }

    pub fn short_link(&self, id: &str) -> String {
        self.path(&format!("/s/{id}"))
    }

    /// `below` is a page's key, `runs/ID` or `reviews/ID`.
    pub fn below(&self, slug: &str, below: &str, params: &Params) -> String {
        self.at(format!("/b/{slug}/{below}").trim_end_matches('/'), params)
    }

    pub fn page(&self, slug: &str, page: Page, params: &Params) -> String {
        self.below(slug, page.key(), params)
    }

    pub fn run(&self, slug: &str, id: &str, params: &Params) -> String {
        self.below(slug, &format!("runs/{id}"), params)
    }

    /// An address for use outside the pages: absolute if the public one is known.
    pub fn public(&self, url: &str) -> String {
        format!("{}{url}", self.origin)
    }

    /// Without the `?`.
    pub fn query_of(params: &Params) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(params.iter()).finish()
    }

    pub fn parse_query(query: &[u8]) -> Params {
        form_urlencoded::parse(query).collect()
    }
}
