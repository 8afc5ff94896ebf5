//! MCP over streamable HTTP and legacy SSE.

mod batch;
mod cancel;

use std::io::{BufRead, BufReader, Lines};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Daemon, Rig, assert_has, eventually};

const PING: &[u8] = br#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

fn initialize(version: &str) -> Value {
    json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } })
}

#[test]
fn every_revision_is_served_and_the_server_names_itself() {
    let daemon = Rig::shell().serve(&[]);
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let result = &daemon.rpc("initialize", initialize(version))["result"];
        assert_eq!(
            (&result["protocolVersion"], &result["serverInfo"]["name"]),
            (&json!(version), &json!("android-mcpd"))
        );
    }
}

#[test]
fn any_accept_header_and_an_old_session_id_are_served() {
    let daemon = Rig::shell().serve(&[]);
    let bearer = daemon.bearer();
    for extra in
        [("accept", "*/*"), ("accept", "application/json"), ("accept", "text/event-stream"), ("mcp-session-id", "old")]
    {
        for path in ["/mcp", "/mcp/"] {
            let response = daemon.http(
                "POST",
                path,
                &[("authorization", &bearer), ("content-type", "application/json"), extra],
                PING,
            );
            assert_eq!(
                (response.status, response.body.as_str()),
                (200, r#"{"jsonrpc":"2.0","id":1,"result":{}}"#),
                "{extra:?}"
            );
        }
    }
}

#[test]
fn each_client_gets_its_own_session_id_and_need_not_end_it() {
    let (daemon, mut sessions) = (Rig::shell().serve(&[]), std::collections::HashSet::new());
    for _ in 0..200 {
        let response = daemon.post(
            "/mcp",
            &json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": initialize("2025-06-18") }),
        );
        assert_eq!(response.status, 200);
        assert!(sessions.insert(response.headers["mcp-session-id"].clone()));
    }
}

#[test]
fn a_client_goes_on_after_a_restart_with_the_same_token() {
    let rig = Rig::shell();
    let first = rig.serve(&[]);
    let (token, names) = (first.token.clone(), first.tool_names());
    first.stop(Signal::KILL);
    assert_eq!(rig.serve(&[]).with_token(&token).tool_names(), names);
}

#[test]
fn a_broken_or_oversized_request_is_refused() {
    let daemon = Rig::shell().serve(&[]);
    let headers = [("authorization", &*daemon.bearer()), ("content-type", "application/json")];
    assert_eq!(daemon.http("POST", "/mcp", &headers, b"{broken").status, 400);
    assert_eq!(daemon.http("POST", "/mcp", &headers, &[b'['; 9_000]).status, 400);
    assert_eq!(daemon.http("POST", "/mcp", &headers, &vec![b' '; (4 << 20) + 1]).status, 413);
    assert_eq!(daemon.http("POST", "/mcp", &headers, PING).status, 200);
}

#[test]
fn a_request_is_limited_in_values_but_not_by_what_its_texts_hold() {
    let daemon = Rig::shell().serve(&[]);
    let ping = |filler| {
        let params = json!({ "_meta": { "filler": filler } });
        daemon.post("/mcp", &json!({ "jsonrpc": "2.0", "id": 1, "method": "ping", "params": params }))
    };
    assert_eq!(ping(json!(vec![0; 9_900])).status, 200);
    for _ in 0..10 {
        assert_eq!(ping(json!(r#"\",[{"#.repeat(20_000))).status, 200);
    }
    let refusal = ping(json!(vec![0; 10_000]));
    assert_eq!(refusal.status, 413);
    assert_has(&refusal.body, "10000 JSON values");
}

struct EventStream(Lines<BufReader<ureq::BodyReader<'static>>>);

impl EventStream {
    fn open(daemon: &Daemon, path: &str) -> Self {
        let request = ureq::get(format!("{}{path}", daemon.url)).config().proxy(None).build();
        Self(
            BufReader::new(request.header("authorization", daemon.bearer()).call().unwrap().into_body().into_reader())
                .lines(),
        )
    }

    fn data(&mut self) -> String {
        self.0.find_map(|line| Some(line.unwrap().strip_prefix("data: ")?.to_owned())).unwrap()
    }
}

#[test]
fn legacy_sse_is_served_in_both_modes_and_at_both_paths() {
    for (mode, path) in [("sse", "/sse"), ("streamable-http", "/messages/")] {
        let daemon = Rig::shell().serve(&["--mode", mode]);
        let mut events = EventStream::open(&daemon, path);
        let endpoint = events.data();
        assert!(endpoint.starts_with("/messages/?session_id="), "{endpoint}");
        let send = |message| assert_eq!(daemon.post(&endpoint, &message).status, 202);
        send(json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": initialize("2024-11-05") }));
        assert_has(&events.data(), "android-mcpd");
        send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        for id in 1..50 {
            send(json!({ "jsonrpc": "2.0", "id": id, "method": "ping" }));
            assert_has(&events.data(), &format!(r#""id":{id},"#));
        }
    }
}

#[test]
fn a_legacy_session_is_its_own_tokens_and_ends_with_its_stream() {
    let daemon = Rig::shell().serve(&[]);
    let mut events = EventStream::open(&daemon, "/sse");
    let (endpoint, ping) = (events.data(), serde_json::from_slice(PING).unwrap());
    assert_eq!(daemon.as_guest("guest", "device").post(&endpoint, &ping).status, 404);
    assert_eq!(daemon.post(&endpoint, &ping).status, 202);
    drop(events);
    eventually("the session ends", || daemon.post(&endpoint, &ping).status == 404);
}

#[test]
fn an_error_for_an_unknown_request_has_no_id_and_a_failed_read_is_no_bad_parameter() {
    let daemon = Rig::app().serve(&["--enable", "read_file"]);
    let headers = [("authorization", &*daemon.bearer()), ("content-type", "application/json")];
    // A refusal of the caller has a null id, without which the Python SDK does not show it.
    for (headers, id, code) in [(&headers[..], None, -32700), (&headers[1..], Some(&Value::Null), -32600)] {
        for body in [&b"{broken"[..], b"[broken"] {
            let answer: Value = serde_json::from_str(&daemon.http("POST", "/mcp", headers, body).body).unwrap();
            assert_eq!((answer.get("id"), &answer["error"]["code"]), (id, &json!(code)));
        }
    }
    let code = |uri| daemon.rpc("resources/read", json!({ "uri": uri }))["error"]["code"].take();
    assert_eq!(
        [code("android://screenshot"), code("android://files"), code("android://files/a")],
        [-32603, -32602, -32002]
    );
}
