//! The stand-in's answers: OAuth tokens, and pages of the Table API.

use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{
    API_KEY, CLIENT_ID, CLIENT_SECRET, Faults, Instance, PASSWORD, Reply, Request, Row, TOKEN, USERNAME, query,
};

const DEFAULT_LIMIT: usize = 10_000;

#[derive(Default)]
pub struct Routes {
    /// How often each issued token has been used.
    tokens: HashMap<String, usize>,
}

impl Routes {
    pub fn answer(&mut self, request: &Request, Instance { tables, faults }: &Instance) -> Reply {
        if let Some(status) = faults.hibernating {
            return Reply::new(status, "<html><body><h1>Your instance is hibernating</h1></body></html>");
        }
        if let Some((every, seconds)) = faults.rate_limit.filter(|(every, _)| request.number.is_multiple_of(*every)) {
            let reset = jiff::Timestamp::now().as_second().saturating_add_unsigned(seconds);
            return failure(429, "Rate limit exceeded", "Too many requests in this hour")
                .with("Retry-After", seconds)
                .with("X-RateLimit-Limit", every - 1)
                .with("X-RateLimit-Reset", reset)
                .with("X-RateLimit-Rule", "stand-in");
        }
        if request.method == "POST" && request.path == "/oauth_token.do" {
            return self.issue_token(request);
        }
        let Some(table) = request.table() else { return Reply::new(404, "<html>Page not found</html>") };
        if let Err(refusal) = self.authenticate(request, faults) {
            return refusal;
        }
        match tables.get(table) {
            _ if request.method != "GET" => failure(405, "Method not supported", "The stand-in can only be read"),
            _ if faults.forbidden_tables.contains(&table.into()) => {
                failure(403, "User Not Authorized", "An access rule failed")
            }
            None => failure(400, &format!("Invalid table {table}"), ""),
            Some(rows) => page(request, table, rows, faults),
        }
    }

    fn issue_token(&mut self, request: &Request) -> Reply {
        let has = |pairs: [(&str, &str); 2]| pairs.iter().all(|(name, value)| request.parameter(name) == *value);
        let is_granted = match request.parameter("grant_type") {
            "password" => has([("username", USERNAME), ("password", PASSWORD)]),
            kind => kind == "client_credentials",
        };
        if !is_granted || !has([("client_id", CLIENT_ID), ("client_secret", CLIENT_SECRET)]) {
            return Reply::new(401, json!({"error": "server_error", "error_description": "access_denied"}));
        }
        let token = format!("{TOKEN}-{}", self.tokens.len());
        self.tokens.insert(token.clone(), 0);
        Reply::new(200, json!({"access_token": token, "token_type": "Bearer", "expires_in": 1799}))
    }

    fn authenticate(&mut self, request: &Request, faults: &Faults) -> Result<(), Reply> {
        let refusal = || failure(401, "User Not Authenticated", "The credentials are missing or wrong");
        let is_known = match request.headers.get("authorization").and_then(|value| value.split_once(' ')) {
            Some(("Basic", _)) if faults.mfa => return Err(refusal().with("X-MFA_TOKEN", "invalid")),
            Some(("Basic", sent)) => sent == BASE64_STANDARD.encode(format!("{USERNAME}:{PASSWORD}")),
            Some(("Bearer", TOKEN)) => true,
            Some(("Bearer", token)) => self.tokens.get_mut(token).is_some_and(|uses| {
                *uses += 1;
                faults.token_uses.is_none_or(|most| *uses <= most)
            }),
            _ => request.headers.get("x-sn-apikey").is_some_and(|key| key == API_KEY),
        };
        if is_known { Ok(()) } else { Err(refusal()) }
    }
}

fn failure(status: u16, message: &str, detail: &str) -> Reply {
    Reply::new(status, json!({"error": {"message": message, "detail": detail}, "status": "failure"}))
}

fn page(request: &Request, table: &str, rows: &[Row], faults: &Faults) -> Reply {
    let selected = query::select(rows, request.parameter("sysparm_query"), &faults.ignored_conditions);
    let offset = request.parameter("sysparm_offset").parse().unwrap_or(0);
    let limit = request.parameter("sysparm_limit").parse().unwrap_or(DEFAULT_LIMIT);
    let limit = limit.clamp(1, faults.largest_page.unwrap_or(usize::MAX));
    // The limit applies before the access rules.
    let on_page = selected.iter().skip(offset).take(limit);
    let visible = on_page.filter(|row| row.get("sys_id").is_none_or(|id| !faults.hidden_rows.contains(id)));
    let mut result: Vec<_> = visible.map(|row| shown(request, table, row, faults)).collect();

    let body = match faults.cut_after.filter(|most| result.len() > *most) {
        Some(most) => {
            result.splice(most.., [json!("")]);
            let error = json!({"message": "Transaction cancelled: maximum execution time exceeded", "detail": ""});
            json!({"result": result, "error": error, "status": "failure"})
        }
        None => json!({"result": result}),
    };
    let mut reply = Reply::new(200, body);
    if !faults.no_count && request.parameter("sysparm_no_count") != "true" {
        reply = reply.with("X-Total-Count", selected.len());
    }
    if !faults.no_links && request.parameter("sysparm_suppress_pagination_header") != "true" {
        reply = reply.with("Link", links(request, offset, limit, selected.len()));
    }
    reply
}

fn shown(request: &Request, table: &str, row: &Row, faults: &Faults) -> Value {
    let fields = request.parameter("sysparm_fields");
    let is_shown = |column: &str| {
        (fields.is_empty() || fields.split(',').any(|field| field == column))
            && !faults.hidden_columns.contains(&format!("{table}.{column}"))
    };
    let written = |column: &str, value: &str| match request.parameter("sysparm_display_value") {
        "all" => json!({"value": value, "display_value": displayed(column, value)}),
        "true" => json!(displayed(column, value)),
        _ => json!(value),
    };
    row.iter().filter(|(column, _)| is_shown(column)).map(|(column, value)| (column, written(column, value))).collect()
}

/// The user's zone is eight hours behind UTC.
fn displayed(column: &str, value: &str) -> String {
    match value.parse::<jiff::civil::DateTime>() {
        Ok(time) if column.ends_with("_on") => {
            (time - jiff::SignedDuration::from_hours(8)).strftime("%F %T").to_string()
        }
        _ => value.into(),
    }
}

fn links(request: &Request, offset: usize, limit: usize, total: usize) -> String {
    let link = |(relation, offset): (&str, Option<usize>)| {
        let mut parameters = request.parameters.clone();
        parameters
            .extend([("sysparm_offset".into(), offset?.to_string()), ("sysparm_limit".into(), limit.to_string())]);
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(parameters).finish();
        Some(format!("<http://{}{}?{query}>;rel=\"{relation}\"", request.headers.get("host")?, request.path))
    };
    let offsets = [
        ("first", Some(0)),
        ("prev", (offset > 0).then(|| offset.saturating_sub(limit))),
        ("next", offset.checked_add(limit).filter(|next| *next < total)),
        ("last", Some(total.saturating_sub(1) / limit * limit)),
    ];
    offsets.into_iter().filter_map(link).collect::<Vec<_>>().join(",")
}
