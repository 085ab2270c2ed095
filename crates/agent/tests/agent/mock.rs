//! An OpenAI-compatible server on loopback, which answers as a test tells it to.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    thread,
};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

pub const NO_CHANGE: &str = r#"{"changes": []}"#;

#[derive(Clone)]
pub struct Seen {
    /// From 0.
    pub number: usize,
    pub url: String,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub raw: String,
    pub body: Value,
}

impl Seen {
    pub fn messages(&self) -> &[Value] {
        self.body["messages"].as_array().unwrap()
    }

    pub fn of_role(&self, role: &str) -> Vec<&str> {
        let messages = self.messages().iter().filter(|message| message["role"] == role);
        messages.map(|message| message["content"].as_str().unwrap()).collect()
    }

    pub fn user(&self) -> &str {
        self.of_role("user")[0]
    }

    /// The JSON on the line of the user's message that starts with `label`.
    pub fn part(&self, label: &str) -> Value {
        let line = self.user().lines().find(|line| line.starts_with(label)).unwrap();
        serde_json::from_str(line.split_once(": ").unwrap().1).unwrap()
    }
}

#[derive(Clone)]
pub enum Answer {
    Http {
        status: u16,
        body: String,
        headers: Vec<(&'static str, &'static str)>,
    },
    Never,
    /// Bytes that are not HTTP.
    Garbage,
}

impl Answer {
    pub fn with(mut self, name: &'static str, value: &'static str) -> Self {
        if let Self::Http { headers, .. } = &mut self {
            headers.push((name, value));
        }
        self
    }

    pub fn retry_at_once(self) -> Self {
        self.with("Retry-After", "0")
    }
}

pub fn http(status: u16, body: impl ToString) -> Answer {
    Answer::Http { status, body: body.to_string(), headers: Vec::new() }
}

pub fn error(status: u16, code: &str, message: &str) -> Answer {
    http(status, json!({"error": {"message": message, "type": code, "code": code}}))
}

/// Each takes 1,000 tokens in and gives 100 out.
pub fn completion(message: Value, finish_reason: &str) -> Answer {
    let usage = json!({"prompt_tokens": 1000, "completion_tokens": 100});
    http(200, json!({"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}))
}

pub fn says(text: impl ToString) -> Answer {
    completion(json!({"role": "assistant", "content": text.to_string()}), "stop")
}

pub fn queries(inputs: &[Value]) -> Answer {
    let call = |(index, input): (usize, &Value)| {
        let function = json!({"name": "snow_query", "arguments": input.to_string()});
        json!({"id": format!("call_{index}"), "type": "function", "function": function, "extra_content": "signed"})
    };
    let calls: Vec<_> = inputs.iter().enumerate().map(call).collect();
    completion(json!({"role": "assistant", "content": null, "tool_calls": calls}), "tool_calls")
}

pub struct Mock {
    server: Arc<Server>,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Mock {
    pub fn always(answer: Answer) -> Self {
        Self::new(move |_| answer.clone())
    }

    pub fn new(answer: impl Fn(&Seen) -> Answer + Send + Sync + 'static) -> Self {
        let mock = Self { server: Server::http("127.0.0.1:0").unwrap().into(), seen: Arc::default() };
        let (server, log, answer) = (mock.server.clone(), mock.seen.clone(), Arc::new(answer));
        thread::spawn(move || {
            let unanswered = Arc::new(Mutex::new(Vec::new()));
            for mut request in server.incoming_requests() {
                let raw = std::io::read_to_string(request.as_reader()).unwrap();
                let header = |it: &Header| (it.field.to_string().to_lowercase(), it.value.to_string());
                let mut log = log.lock().unwrap();
                let seen = Seen {
                    number: log.len(),
                    url: request.url().into(),
                    headers: request.headers().iter().map(header).collect(),
                    body: serde_json::from_str(&raw).unwrap(),
                    raw,
                };
                log.push(seen.clone());
                let (answer, unanswered) = (answer.clone(), unanswered.clone());
                thread::spawn(move || match answer(&seen) {
                    Answer::Http { status, body, headers } => {
                        let mut response = Response::from_string(body).with_status_code(status);
                        for (name, value) in headers {
                            response.add_header(Header::from_bytes(name, value).unwrap());
                        }
                        _ = request.respond(response);
                    }
                    Answer::Never => unanswered.lock().unwrap().push(request),
                    Answer::Garbage => {
                        let mut socket = request.into_writer();
                        _ = socket.write_all(b"not HTTP at all\r\n\r\n").and_then(|()| socket.flush());
                    }
                });
            }
        });
        mock
    }

    pub fn endpoint(&self) -> String {
        format!("http://{}/v1", self.server.server_addr())
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn requests(&self) -> usize {
        self.seen.lock().unwrap().len()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
