"""ServiceNow's own client, pysnc, reads the stand-in that the pull is tested against, and finds what the pull finds."""

import http.client
import json
import os
import ssl
import subprocess
import threading
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pysnc
import pytest
import requests
import trustme
from pysnc.exceptions import AuthenticationException, RequestException, RoleException

WORLDS = Path(__file__).parents[2] / "examples/gym/worlds"
CHANGE = ["tablename", "documentkey", "fieldname", "oldvalue", "newvalue"]


@contextmanager
def behind_tls(address, authority):
    """pysnc speaks only HTTPS, and the stand-in only HTTP."""

    class Relay(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with closing(http.client.HTTPConnection(address)) as connection:
                connection.request(self.command, self.path, body, dict(self.headers))
                reply = connection.getresponse()
                content = reply.read()
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                if name.lower() not in ("content-length", "transfer-encoding"):
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = relay

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with HTTPServer(("127.0.0.1", 0), Relay) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"https://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture
def stand_in(binary, monkeypatch, tmp_path):
    """Starts one with the given faults. Returns its address and credentials, and a way to connect pysnc."""
    program = Path(binary).parent / "examples/stand_in"
    assert program.exists(), "build it with `cargo build --workspace --example stand_in`, as scripts/test does"
    generate = [binary, "gym", "generate", "--out", "gym", "--from", WORLDS, "--transitions", "100"]
    subprocess.run(generate, check=True, capture_output=True)
    authority = trustme.CA()
    authority.cert_pem.write_to_path("authority.pem")
    for name in ("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "authority.pem"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    with ExitStack() as stack:

        def start(*faults):
            process = stack.enter_context(subprocess.Popen([program, "gym", *faults], stdout=subprocess.PIPE))
            stack.callback(process.kill)
            access = json.loads(process.stdout.readline())
            access["url"] = stack.enter_context(behind_tls(access["url"].removeprefix("http://"), authority))

            def connect(auth=(access["username"], access["password"]), **options):
                client = pysnc.ServiceNowClient(access["url"], auth, **options)
                stack.enter_context(client.session)
                return client

            return access, connect

        yield start


def read(client, table, columns, query="ORDERBYsys_created_on^ORDERBYsys_id", batch_size=50):
    records = client.GlideRecord(table, batch_size=batch_size)
    records.fields = list(columns)
    records.add_encoded_query(query)
    records.query()
    return [tuple(record.get_value(column) for column in columns) for record in records]


def changes_of_the_gym():
    samples = [json.loads(line) for line in Path("gym/benchmark.jsonl").read_text().splitlines()[1:]]
    changes = [change for sample in samples if sample["split"] != "config_shift" for change in sample["changes"]]
    return Counter(tuple(change[key] for key in ("table", "record", "field", "old", "new")) for change in changes)


def test_pysnc_pages_through_the_gyms_changes_and_the_pull_saves_the_same_rows(stand_in, binary):
    access, connect = stand_in()
    columns = [*CHANGE, "user", "sys_created_on", "sys_id"]
    rows = read(connect(), "sys_audit", columns)
    assert len(rows) > 100
    assert Counter(row[:5] for row in rows if row[5] != "guest") == changes_of_the_gym()

    pull = [binary, "servicenow", "pull", "--instance", access["url"], "--from", "2026-03-02", "--to", "2026-03-02"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SERVICENOW_")}
    subprocess.run([*pull, "--out", "log"], check=True, env=environment | {"SERVICENOW_API_KEY": access["api_key"]})
    saved = map(json.loads, Path("log/sys_audit.jsonl").read_text().splitlines())
    assert [tuple(row[column] for column in columns) for row in saved] == rows


def test_queries_that_pysnc_builds_select_and_order_rules(stand_in):
    _, connect = stand_in()
    rules = connect().GlideRecord("sys_script")
    rules.add_query("collection", "u_order")
    rules.add_query("when", "after").add_or_condition("when", "async")
    rules.add_query("misspelt", "so dropped")
    rules.order_by_desc("order")
    rules.query()
    assert [rule.get_value("name") for rule in rules] == ["Cancel the lines", "Follow up a cancellation"]


def test_a_hidden_row_is_counted_and_not_shown(stand_in):
    _, connect = stand_in()
    rules = connect().GlideRecord("sys_script")
    rules.add_query("name", "Release stock")
    rules.query()
    assert (rules.get_row_count(), rules.has_next()) == (1, False)


def test_oauth_client_credentials_open_it(stand_in):
    access, connect = stand_in()
    client = connect(pysnc.ServiceNowClientCredentialsFlow(access["client_id"], access["client_secret"]))
    assert read(client, "contract_sla", ["name", "duration"]) == [("Fulfil in a day", "1970-01-02 00:00:00")]
    with pytest.raises(AuthenticationException, match="access_denied"):
        connect(pysnc.ServiceNowClientCredentialsFlow(access["client_id"], "wrong"))


def test_pysnc_recognises_a_cut_page_and_each_refusal(stand_in):
    access, connect = stand_in("cut-after=5", "forbid=sys_choice")
    with pytest.raises(RequestException, match="Maximum execution time exceeded"):
        read(connect(), "sys_audit", CHANGE)
    with pytest.raises(RoleException):
        read(connect(), "sys_choice", ["value"])
    with pytest.raises(AuthenticationException):
        read(connect((access["username"], "wrong")), "sys_audit", CHANGE)


def test_pysnc_gets_through_a_rate_limit_only_by_retrying(stand_in):
    _, connect = stand_in("limit-every=2")
    impatient = connect(auto_retry=False)
    assert len(read(impatient, "sys_choice", ["value"])) == 10
    with pytest.raises(RequestException, match="Rate limit exceeded"):
        read(impatient, "sys_choice", ["value"])
    assert len(read(connect(), "sys_choice", ["value"], batch_size=5)) == 10


def test_the_link_header_leads_through_every_page(stand_in):
    access, _ = stand_in()
    url, sizes = f"{access['url']}/api/now/table/sys_choice?sysparm_limit=4", []
    while url:
        page = requests.get(url, headers={"Authorization": f"Bearer {access['token']}"}, timeout=60)
        sizes.append(len(page.json()["result"]))
        url = page.links.get("next", {}).get("url", "").replace("http://", "https://")
    assert sizes == [4, 4, 2]
