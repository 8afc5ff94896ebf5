//! The batches of revision 2025-03-26, on each transport.

use serde_json::{Value, json};

use super::{EventStream, initialize};
use crate::support::{Rig, assert_has, finish};

fn batch() -> Value {
    let model = json!({ "name": "get_properties", "arguments": { "prefix": "ro.product.model" } });
    json!([
        { "jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": model },
        { "jsonrpc": "2.0", "method": "notifications/initialized" },
        { "jsonrpc": "2.0", "id": 2, "method": "ping" },
    ])
}

#[track_caller]
fn assert_answered(answers: &str) {
    let answers: Vec<Value> = serde_json::from_str(answers).unwrap();
    assert_eq!(json!(Vec::from_iter(answers.iter().map(|answer| &answer["id"]))), json!(["a", 2]));
    assert_has(&answers[0].to_string(), "ro.product.model=");
}

#[test]
fn a_batch_is_answered_in_order_unless_the_revision_has_none() {
    let daemon = Rig::shell().serve(&[]);
    assert_answered(&daemon.post("/mcp", &batch()).body);
    assert_eq!(daemon.post("/mcp", &json!([batch()[1]])).status, 202);
    assert_has(&daemon.post("/mcp", &json!([7, batch()[2]])).body, r#""id":2,"result""#);
    for refused in [json!([]), json!(vec![&batch()[2]; 21])] {
        assert_has(&daemon.post("/mcp", &refused).body, "1 to 20");
    }
    let bearer = daemon.bearer();
    for (revision, status) in [("2025-03-26", 200), ("2025-06-18", 400)] {
        let headers =
            [("authorization", &*bearer), ("content-type", "application/json"), ("mcp-protocol-version", revision)];
        assert_eq!(daemon.http("POST", "/mcp", &headers, batch().to_string().as_bytes()).status, status);
    }
}

#[test]
fn stdio_and_legacy_sse_take_batches_too() {
    let daemon = Rig::shell().serve(&[]);
    let hello = json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": initialize("2025-03-26") });
    let printed = finish(&mut daemon.rig.command(&["--mode", "stdio"]), &format!("{hello}\n{}\n", batch())).ok();
    assert_answered(printed.lines().nth(1).unwrap());

    let mut events = EventStream::open(&daemon, "/sse");
    let endpoint = events.data();
    daemon.post(&endpoint, &hello);
    events.data();
    assert_eq!(daemon.post(&endpoint, &batch()).status, 202);
    let answers = events.data() + &events.data();
    assert_has(&answers, "ro.product.model=");
    assert_has(&answers, r#""id":2,"#);
}
