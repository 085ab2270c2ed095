//! Serves a gym's first world as a ServiceNow instance on loopback, until it is killed.
//!
//! `cargo run -p cascadeboard-testing --example stand_in -- GYM_DIR [FAULT...]` prints one line of JSON, with the
//! address and the credentials. It then logs each request to standard error.

use std::{env, path::Path, process::ExitCode, thread};

use cascadeboard_testing::servicenow::{
    API_KEY, CLIENT_ID, CLIENT_SECRET, Instance, PASSWORD, StandIn, TOKEN, USERNAME,
};
use serde_json::json;

const USAGE: &str = "usage: stand_in GYM_DIR [hide-every=N] [limit-every=N] [cut-after=ROWS] [token-uses=N] \
                     [forbid=TABLE] [hide-column=TABLE.COLUMN] [ignore=COLUMN] [no-count] [no-links] [mfa] [hibernating]";

fn main() -> ExitCode {
    let Some(instance) = described(env::args().skip(1)) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    let stand_in = StandIn::intercepting(instance, |request, _| {
        eprintln!("{} {} {}", request.method, request.path, request.parameter("sysparm_query"));
        None
    });
    let access = json!({
        "url": stand_in.url(), "username": USERNAME, "password": PASSWORD, "client_id": CLIENT_ID,
        "client_secret": CLIENT_SECRET, "token": TOKEN, "api_key": API_KEY,
    });
    println!("{access}");
    loop {
        thread::park();
    }
}

fn described(mut arguments: impl Iterator<Item = String>) -> Option<Instance> {
    let gym = arguments.next().filter(|gym| Path::new(gym).is_dir())?;
    let Instance { tables, mut faults } = Instance::of_gym(Path::new(&gym));
    for argument in arguments {
        let (name, value) = argument.split_once('=').unwrap_or((&argument, ""));
        let number = value.parse().ok().filter(|number| *number > 0);
        match name {
            "hide-every" => {
                faults.hidden_rows.extend(tables["sys_audit"].iter().step_by(number?).map(|row| row["sys_id"].clone()));
            }
            "limit-every" => faults.rate_limit = Some((number?, 1)),
            "cut-after" => faults.cut_after = Some(number?),
            "token-uses" => faults.token_uses = Some(number?),
            "forbid" => faults.forbidden_tables.push(value.into()),
            "hide-column" => faults.hidden_columns.push(value.into()),
            "ignore" => faults.ignored_conditions.push(value.into()),
            "no-count" => faults.no_count = true,
            "no-links" => faults.no_links = true,
            "mfa" => faults.mfa = true,
            "hibernating" => faults.hibernating = Some(200),
            _ => return None,
        }
    }
    Some(Instance { tables, faults })
}
