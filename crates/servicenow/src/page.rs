//! One answer of the Table API, decoded.

use cascadeboard_model::InstanceRow;
use serde_json::Value;
use ureq::http::{HeaderMap, Response};

use crate::Error;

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
        let Ok(mut body) = serde_json::from_str::<Value>(text) else {
            return if text.is_empty() || text.starts_with('{') { Ok(None) } else { Err(not_the_api()) };
        };
        if !body["error"].is_null() || body["status"] == "failure" {
            return Ok(None);
        }
        let Some(Value::Array(items)) = body.get_mut("result").map(Value::take) else { return Err(not_the_api()) };
        let headers = response.headers();
        let total = headers.get("x-total-count").and_then(|count| count.to_str().ok()?.trim().parse().ok());
        Ok(items.into_iter().map(row).collect::<Option<_>>().map(|rows| Self { rows, total, link: link(headers) }))
    }
}

fn row(item: Value) -> Option<InstanceRow> {
    let Value::Object(columns) = item else { return None };
    Some(columns.into_iter().map(|(name, value)| (name, raw(value))).collect())
}

fn raw(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        // A reference, with its link.
        Value::Object(mut members) if members.contains_key("value") => raw(members["value"].take()),
        other => other.to_string(),
    }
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
        let page = decode(r#"{"result": [{"a": {"link": "l", "value": "v"}, "b": null, "c": -1}]}"#).unwrap().unwrap();
        assert_eq!(page.rows[0].values().collect::<Vec<_>>(), ["v", "", "-1"]);
    }
}
