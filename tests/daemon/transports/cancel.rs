//! `notifications/cancelled` over streamable HTTP.

use serde_json::{Value, json};
use simulated_phone::{Answer, End};

use super::initialize;
use crate::support::{Daemon, Response, Rig, assert_has, assert_lacks, eventually, is_alive};

fn post(daemon: &Daemon, session: Option<&str>, message: &Value) -> Response {
    let bearer = daemon.bearer();
    let mut headers = vec![("authorization", &*bearer), ("content-type", "application/json")];
    headers.extend(session.map(|id| ("mcp-session-id", id)));
    daemon.http("POST", "/mcp", &headers, message.to_string().as_bytes())
}

fn cancel(daemon: &Daemon, session: Option<&str>, id: Value) {
    let notice = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } });
    assert_eq!(post(daemon, session, &notice).status, 202);
}

fn call(params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params })
}

fn dumpsys(service: &str) -> Value {
    call(json!({ "name": "get_dumpsys", "arguments": { "service": service } }))
}

/// The process ids of the `dumpsys` commands, once there are `count`.
fn started(daemon: &Daemon, count: usize) -> Vec<u32> {
    let commands = || daemon.phone.commands().into_iter().filter(|command| command.argv[0] == "dumpsys");
    eventually("dumpsys starts", || commands().count() >= count);
    commands().map(|command| command.pid).collect()
}

#[test]
fn only_the_senders_own_call_is_cancelled() {
    let daemon = Rig::shell().serve(&[]);
    let hello = json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": initialize("2025-06-18") });
    let [mine, theirs] = [(); 2].map(|()| daemon.post("/mcp", &hello).headers["mcp-session-id"].clone());
    let [mine, theirs] = [mine.to_str().ok(), theirs.to_str().ok()];
    daemon.phone.answer("dumpsys power", Answer::only(End::Hang));
    daemon.phone.answer("dumpsys battery", Answer::only(End::Hold));
    std::thread::scope(|scope| {
        let cancelled = scope.spawn(|| post(&daemon, mine, &dumpsys("power")));
        let hung = started(&daemon, 1)[0];
        let kept = scope.spawn(|| post(&daemon, theirs, &dumpsys("battery")));
        started(&daemon, 2);
        cancel(&daemon.as_guest("guest", "device"), theirs, json!(1));
        cancel(&daemon, None, json!(1));
        cancel(&daemon, theirs, json!("1"));
        cancel(&daemon, mine, json!(1));
        assert_eq!(cancelled.join().unwrap().body, "");
        eventually("dumpsys dies", || !is_alive(hung));
        daemon.phone.release("dumpsys battery");
        assert_has(&kept.join().unwrap().body, r#""id":1,"result""#);
    });
}

#[test]
fn of_two_calls_that_cannot_be_told_apart_neither_is_cancelled() {
    let daemon = Rig::shell().serve(&[]);
    daemon.phone.answer("dumpsys battery", Answer::only(End::Hold));
    std::thread::scope(|scope| {
        let calls = [(); 2].map(|()| scope.spawn(|| post(&daemon, None, &dumpsys("battery"))));
        started(&daemon, 2);
        cancel(&daemon, None, json!(1));
        daemon.phone.release("dumpsys battery");
        for call in calls {
            assert_has(&call.join().unwrap().body, r#""id":1,"result""#);
        }
    });
}

#[test]
fn a_shell_command_is_killed_also_once_progress_is_streaming() {
    let daemon = Rig::shell().serve(&["--enable", "shell"]);
    let file = daemon.rig.scratch("pids").join("pid");
    let sleep = json!({ "command": format!("echo $$ > {}; exec sleep 600", file.display()), "timeout_seconds": 50 });
    let steps = json!([{ "tool": "get_properties" }, { "tool": "run_shell", "arguments": sleep }]);
    let params = json!({ "name": "run_steps", "arguments": { "steps": steps }, "_meta": { "progressToken": 1 } });
    std::thread::scope(|scope| {
        let running = scope.spawn(|| post(&daemon, None, &call(params)));
        let pid = || std::fs::read_to_string(&file).ok()?.trim().parse().ok();
        eventually("the command starts", || pid().is_some());
        cancel(&daemon, None, json!(1));
        let events = running.join().unwrap().body;
        assert_has(&events, "notifications/progress");
        assert_lacks(&events, "result");
        eventually("the command dies", || !is_alive(pid().unwrap()));
    });
}
