//! The token, Host and Origin checks.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Daemon, Rig, assert_has, assert_lacks};

const GUARDED: [(&str, &str); 6] = [
    ("POST", "/mcp"),
    ("GET", "/mcp"),
    ("GET", "/sse"),
    ("GET", "/messages/"),
    ("POST", "/messages/?session_id=1"),
    ("POST", "/mcp/"),
];

fn ping(daemon: &Daemon, header: (&str, &str)) -> u16 {
    let headers = [("authorization", &*daemon.bearer()), ("content-type", "application/json"), header];
    daemon.http("POST", "/mcp", &headers, br#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#).status
}

#[test]
fn every_route_wants_the_token_and_names_the_header() {
    let daemon = Rig::shell().serve(&[]);
    for (method, path) in GUARDED {
        for headers in [&[][..], &[("authorization", "Bearer wrong")], &[("authorization", &daemon.token)]] {
            let response = daemon.http(method, path, headers, b"");
            assert_eq!(response.status, 401, "{method} {path}");
            assert_has(&response.body, "Authorization: Bearer");
        }
    }
    assert_eq!(daemon.http("GET", &format!("/sse?token={}", daemon.token), &[], b"").status, 401);
}

#[test]
fn health_and_unknown_paths_want_none() {
    let daemon = Rig::shell().serve(&[]);
    assert_eq!(daemon.http("GET", "/healthz", &[], b"").body, "ok\n");
    for path in ["/.well-known/openid-configuration", "/register", "/mcp/x"] {
        assert_eq!(daemon.http("GET", path, &[], b"").status, 404);
    }
}

#[test]
fn a_forwarded_port_is_admitted_and_a_rebound_name_is_not() {
    let daemon = Rig::shell().serve(&["--allow-host", "Phone.local"]);
    for host in ["localhost:18000", "127.0.0.1:18000", "LOCALHOST", "[::1]:8000", "phone.local:8000"] {
        assert_eq!(ping(&daemon, ("host", host)), 200, "{host}");
    }
    for host in ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example:8000", "203.0.113.9"] {
        assert_eq!(ping(&daemon, ("host", host)), 403, "{host}");
        assert_eq!(daemon.http("GET", "/healthz", &[("host", host)], b"").status, 403);
    }
}

#[test]
fn another_sites_page_is_refused() {
    let daemon = Rig::shell().serve(&[]);
    assert_eq!(ping(&daemon, ("origin", "http://localhost:18000")), 200);
    for origin in ["https://evil.example", "null", "http://localhost@evil.example", "localhost"] {
        assert_eq!(ping(&daemon, ("origin", origin)), 403, "{origin}");
    }
}

#[test]
fn sharing_on_a_lan_prints_and_admits_each_address() {
    let daemon = Rig::shell().serve(&["--host", "0.0.0.0"]);
    daemon.process.line_with("Rights:");
    for interface in if_addrs::get_if_addrs().unwrap().iter().filter(|one| one.ip().is_ipv4() && !one.is_link_local()) {
        let address = format!("{}:{}", interface.ip(), daemon.port());
        assert_has(&daemon.process.printed(), &format!("http://{address}/mcp"));
        assert_eq!(ping(&daemon, ("host", &address)), 200);
    }
}

#[test]
fn the_token_is_private_and_never_logged() {
    let daemon = Rig::shell().serve(&["--log-level", "debug"]);
    daemon.rpc("tools/list", json!({}));
    daemon.process.line_with("Rights:");
    assert_lacks(&daemon.process.printed(), &daemon.token);
    let mode = |name| daemon.rig.state_file(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(""), mode("tokens.json")), (0o700, 0o600));
}

#[test]
fn the_environment_can_set_the_owners_token() {
    let rig = Rig::shell();
    let stored = rig.run(&["token", "show"]).ok();
    let daemon = rig.with_env("ANDROID_MCPD_TOKEN", " a-token-of-my-own-choice\r\n").serve(&[]);
    assert_eq!(ping(&daemon.with_token("a-token-of-my-own-choice"), ("x", "y")), 200);
    assert_eq!(ping(&daemon.with_token(&stored), ("x", "y")), 401);
}

#[test]
fn guessing_is_throttled_and_the_owner_is_not() {
    let daemon = Rig::shell().serve(&[]);
    let stranger = daemon.with_token("guess");
    let statuses: Vec<u16> = (0..11).map(|_| ping(&stranger, ("x", "y"))).collect();
    assert_eq!(statuses, [&[401; 10][..], &[429]].concat());
    assert_eq!(ping(&daemon, ("x", "y")), 200);
}
