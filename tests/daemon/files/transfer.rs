//! `/transfer`.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use super::serve;
use crate::support::{Daemon, Response, assert_has, eventually};

fn transfer(daemon: &Daemon, method: &str, query: &str, body: &[u8]) -> Response {
    daemon.http(method, &format!("/transfer{query}"), &[("authorization", &daemon.bearer())], body)
}

fn begin_upload(daemon: &Daemon, length: u64) -> TcpStream {
    let mut stream = TcpStream::connect(("127.0.0.1", daemon.port())).unwrap();
    let head = format!(
        "PUT /transfer?path=a HTTP/1.1\r\nHost: localhost\r\nAuthorization: {}\r\nContent-Length: {length}\r\n\r\n",
        daemon.bearer()
    );
    stream.write_all(head.as_bytes()).unwrap();
    stream
}

#[test]
fn a_file_past_a_calls_limit_goes_up_and_comes_down() {
    let (daemon, root) = serve(&[], &[]);
    let text: String = (0..1_000_000).map(|number| format!("{number}\n")).collect();
    assert_eq!(transfer(&daemon, "PUT", "?path=big/a%20b.txt", text.as_bytes()).status, 200);
    assert!(fs::read_to_string(root.join("big/a b.txt")).unwrap() == text);
    assert!(transfer(&daemon, "GET", "?path=big/a%20b.txt", b"").body == text);
    assert_has(&transfer(&daemon, "PUT", "?path=big/a%20b.txt", b"x").body, "replace=true");
    assert_eq!(transfer(&daemon, "POST", "?path=big/a%20b.txt&replace=true", b"x").status, 200);
    assert_has(&transfer(&daemon, "GET", "?path=../x", b"").body, "outside the files root");
}

#[test]
fn it_follows_the_policy_of_the_tools() {
    let (daemon, root) = serve(&["--dry-run"], &[("a", b"text")]);
    assert_eq!(daemon.http("GET", "/transfer?path=a", &[], b"").status, 401);
    assert_eq!(transfer(&daemon.as_guest("guest", "device"), "GET", "?path=a", b"").status, 403);
    assert_has(&transfer(&daemon, "PUT", "?path=b", b"x").body, "Dry run: nothing was done");
    assert_has(&transfer(&daemon, "PUT", "", b"x").body, "--enable manage");
    assert_eq!(fs::read_dir(root).unwrap().count(), 1);
    assert_has(
        &fs::read_to_string(daemon.rig.state_file("audit.jsonl")).unwrap(),
        r#""tool":"write_file","outcome":"dry-run""#,
    );
}

#[test]
fn a_broken_or_oversized_upload_leaves_nothing() {
    let (daemon, root) = serve(&[], &[]);
    let files = || fs::read_dir(&root).unwrap().count();
    let stream = begin_upload(&daemon, 1000);
    eventually("the upload begins", || files() == 1);
    drop(stream);
    eventually("it is cleared away", || files() == 0);

    let mut status = [0; 12];
    begin_upload(&daemon, 3 << 30).read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
    assert_eq!(files(), 0);
}
