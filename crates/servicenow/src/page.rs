//! One answer of the Table API, decoded.

use std::{collections::BTreeMap, ffi::CString};

use cascadeboard_model::InstanceRow;
use serde_json::value::RawValue;
use ureq::http::{HeaderMap, Response};

use crate::Error;

type Members<'a> = BTreeMap<String, &'a RawValue>;

pub struct Page {
    pub rows: Vec<InstanceRow>,
    /// Counts the query's rows before access rules hide any.
    pub total: Option<usize>,
    pub link: Link,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Link {
    Absent,
    Last,
    /// Only the next page's offset is taken from the link, which could lead to any host.
    Next(Option<usize>),
}

impl Page {
    /// `None` if the instance cancelled the request midway, which it can do after it has sent status 200.
    pub fn decode(response: &Response<String>) -> Result<Option<Self>, Error> {
        let not_the_api = || Error::NotTheApi { status: response.status().as_u16() };
        let text = response.body().trim_start_matches('\u{feff}').trim();
        let Ok(body) = serde_json::from_str::<Members>(text) else {
            return if text.is_empty() || text.starts_with('{') { Ok(None) } else { Err(not_the_api()) };
        };
        let member = |name: &str| body.get(name).map_or("null", |value| value.get());
        if member("error") != "null" || member("status") == "\"failure\"" {
            return Ok(None);
        }
        let items: Vec<&RawValue> = serde_json::from_str(member("result")).map_err(|_| not_the_api())?;
        let headers = response.headers();
        let total = headers.get("x-total-count").and_then(|count| count.to_str().ok()?.trim().parse().ok());
        Ok(items.into_iter().map(row).collect::<Option<_>>().map(|rows| Self { rows, total, link: link(headers) }))
    }
}

fn row(item: &RawValue) -> Option<InstanceRow> {
    let columns: Members = serde_json::from_str(item.get()).ok()?;
    columns.into_iter().map(|(name, value)| Some((name, raw(value.get())?))).collect()
}

fn raw(json: &str) -> Option<String> {
    if json.starts_with('"') {
        return serde_json::from_str(json).ok().or_else(|| with_half_characters(json));
    }
    // A reference may come with its link.
    match serde_json::from_str::<Members>(json).unwrap_or_default().get("value") {
        Some(value) => raw(value.get()),
        None => Some(if json == "null" { "" } else { json }.into()),
    }
}

/// A value that was cropped inside an emoji ends in half of a surrogate pair, which only a string of bytes can take.
fn with_half_characters(json: &str) -> Option<String> {
    let bytes: CString = serde_json::from_str(json).ok()?;
    Some(bytes.to_string_lossy().replace("\u{fffd}\u{fffd}\u{fffd}", "\u{fffd}"))
}

fn link(headers: &HeaderMap) -> Link {
    let values = headers.get_all("link").iter().filter_map(|value| value.to_str().ok());
    // Commas part the links, but also occur inside them.
    let links: Vec<_> = values.flat_map(|value| value.split('<')).filter_map(|link| link.rsplit_once('>')).collect();
    match links.iter().find(|(_, relation)| relation.contains("next")) {
        Some((url, _)) => {
            Link::Next(url.split(['?', '&']).find_map(|pair| pair.strip_prefix("sysparm_offset=")?.parse().ok()))
        }
        None if links
            .iter()
            .any(|(_, relation)| ["first", "prev", "last"].iter().any(|name| relation.contains(name))) =>
        {
            Link::Last
        }
        None => Link::Absent,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(body: &str) -> Result<Option<Page>, Error> {
        Page::decode(&Response::new(body.into()))
    }

    #[test]
    fn each_sign_of_a_cut_is_enough() {
        for body in [r#"{"result": [{}, ""]}"#, r#"{"result": [{}], "error": {}}"#, r#"{"result": [{"a": "#, ""] {
            assert!(decode(body).unwrap().is_none(), "{body}");
        }
        for body in ["<html>Sign in</html>", "{}", "[]"] {
            assert!(matches!(decode(body), Err(Error::NotTheApi { status: 200 })), "{body}");
        }
    }

    #[test]
    fn values_become_raw_text() {
        let page = decode(r#"{"result": [{"a": {"link": "l", "value": "v"}, "b": null, "c": -1, "d": "é\ud83d"}]}"#)
            .unwrap()
            .unwrap();
        assert_eq!(page.rows[0].values().collect::<Vec<_>>(), ["v", "", "-1", "é\u{fffd}"]);
    }
}
