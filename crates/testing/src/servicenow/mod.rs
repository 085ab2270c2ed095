//! A stand-in for a ServiceNow instance, on loopback. It shares no code with the client that it tests.

mod gym;
mod query;
mod routes;

use std::{
    collections::BTreeMap,
    io,
    sync::{Arc, Mutex, MutexGuard},
    thread,
};

use tiny_http::{Header, Response, Server};

pub const USERNAME: &str = "reader";
pub const PASSWORD: &str = "zq pass&word";
pub const CLIENT_ID: &str = "client";
pub const CLIENT_SECRET: &str = "zq-client-secret";
pub const API_KEY: &str = "zq-api-key";
/// Always valid. Those that the stand-in issues start with it too.
pub const TOKEN: &str = "zq-token";

pub type Row = BTreeMap<String, String>;

pub fn row<const N: usize>(columns: [(&str, &str); N]) -> Row {
    columns.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
}

#[derive(Default)]
pub struct Instance {
    pub tables: BTreeMap<String, Vec<Row>>,
    pub faults: Faults,
}

/// None is on by default.
#[derive(Default)]
pub struct Faults {
    /// The `sys_id` of each row that is counted and paged, but not shown.
    pub hidden_rows: Vec<String>,
    /// As `table.column`.
    pub hidden_columns: Vec<String>,
    pub forbidden_tables: Vec<String>,
    /// Conditions on these columns are dropped, as those on unknown columns always are.
    pub ignored_conditions: Vec<String>,
    /// Every nth request gets status 429, with this `Retry-After`.
    pub rate_limit: Option<(usize, u64)>,
    /// A page of more rows is cut off there, under status 200.
    pub cut_after: Option<usize>,
    /// A higher `sysparm_limit` is lowered to this.
    pub largest_page: Option<usize>,
    /// How many requests an issued token is good for.
    pub token_uses: Option<usize>,
    pub no_count: bool,
    pub no_links: bool,
    pub mfa: bool,
    /// The status of the page that says so.
    pub hibernating: Option<u16>,
}

#[derive(Debug, Clone)]
pub struct Request {
    /// From 1.
    pub number: usize,
    pub method: String,
    pub path: String,
    /// Those of the query, and of a posted form.
    pub parameters: Row,
    /// By their names in small letters.
    pub headers: Row,
}

impl Request {
    pub fn table(&self) -> Option<&str> {
        self.path.strip_prefix("/api/now/table/")
    }

    /// Empty if it is absent.
    pub fn parameter(&self, name: &str) -> &str {
        self.parameters.get(name).map_or("", String::as_str)
    }

    fn read(number: usize, sent: &mut tiny_http::Request) -> Self {
        let form = io::read_to_string(sent.as_reader()).unwrap_or_default();
        let (path, query) = sent.url().split_once('?').unwrap_or((sent.url(), ""));
        let pairs = [query, &form].into_iter().flat_map(|text| form_urlencoded::parse(text.as_bytes()).into_owned());
        let headers = sent.headers().iter().map(|one| (one.field.to_string().to_lowercase(), one.value.to_string()));
        Self {
            number,
            method: sent.method().to_string(),
            path: path.into(),
            parameters: pairs.collect(),
            headers: headers.collect(),
        }
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Reply {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status, headers: Vec::new(), body: body.to_string() }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    fn send(self, to: tiny_http::Request) {
        let kind = if self.body.starts_with('{') { "application/json;charset=UTF-8" } else { "text/html" };
        let Self { status, headers, body } = self.with("Content-Type", kind);
        let mut response = Response::from_data(body).with_status_code(status);
        for (name, value) in headers {
            response.add_header(Header::from_bytes(name, value).expect("a header in ASCII"));
        }
        // The client may have been killed.
        _ = to.respond(response);
    }
}

/// Serves until it is dropped.
pub struct StandIn {
    server: Arc<Server>,
    instance: Arc<Mutex<Instance>>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl StandIn {
    pub fn start(instance: Instance) -> Self {
        Self::intercepting(instance, |_, _| None)
    }

    /// `intercept` sees each request first, and may change the instance or answer in its place.
    pub fn intercepting(
        instance: Instance,
        mut intercept: impl FnMut(&Request, &mut Instance) -> Option<Reply> + Send + 'static,
    ) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").expect("a free port"));
        let stand_in = Self { server: server.clone(), instance: Arc::new(instance.into()), requests: Arc::default() };
        let (instance, requests) = (stand_in.instance.clone(), stand_in.requests.clone());
        thread::spawn(move || {
            let mut routes = routes::Routes::default();
            for (number, mut sent) in (1..).zip(server.incoming_requests()) {
                let request = Request::read(number, &mut sent);
                lock(&requests).push(request.clone());
                let mut instance = lock(&instance);
                intercept(&request, &mut instance).unwrap_or_else(|| routes.answer(&request, &instance)).send(sent);
            }
        });
        stand_in
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// No request is answered while this is held.
    pub fn instance(&self) -> MutexGuard<'_, Instance> {
        lock(&self.instance)
    }

    /// Each is logged before it is answered.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.requests).clone()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("the stand-in has not panicked")
}
