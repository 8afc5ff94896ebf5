//! Files and arguments that are large, slow or not UTF-8.

use std::fs;
use std::io::Write;

use rustix::process::Signal;
use serde_json::json;

use super::serve;
use crate::support::{assert_has, assert_lacks, eventually};

#[test]
fn a_gbk_file_is_named_as_such_and_read_whole_either_way() {
    let text: String = (1..5000).map(|number| format!("{number} 明天下午三点开会\n")).collect();
    let (daemon, _) =
        serve(&[], &[("会议.py", &encoding_rs::GBK.encode(&text).0), ("other.txt", "好 \u{fffd}".as_bytes())]);
    for encoding in ["", " GB2312 "] {
        let (mut read, mut next) = (String::new(), Some("1".to_owned()));
        while let Some(line) = next {
            let page = daemon.ok("read_file", json!({ "path": "会议.py", "start_line": line, "encoding": encoding }));
            assert_eq!(page.contains("not valid UTF-8. Pass encoding"), encoding.is_empty());
            read += page.split("\n[").next().unwrap();
            next = page.split_once("start_line=").map(|(_, line)| line.trim_end_matches(".]").to_owned());
        }
        let numbers = read.lines().map(|line| line.split(' ').next().unwrap().parse::<u32>().unwrap());
        assert!(numbers.eq(1..5000) && (encoding.is_empty() || read == text));
    }
    let search = |encoding| daemon.ok("search_files", json!({ "pattern": "^42 明天", "encoding": encoding }));
    assert_has(&search(""), "No match.\n[会议.py is not valid UTF-8. Pass encoding");
    assert_has(&search("gbk"), "会议.py:42: 42 明天下午三点开会");
    assert_has(&daemon.ok("analyze_code", json!({ "path": "会议.py" })), "not valid UTF-8");
    assert_lacks(&daemon.ok("read_file", json!({ "path": "other.txt" })), "not valid");
    assert_has(&daemon.err("read_file", json!({ "path": "other.txt", "encoding": "chinese?" })), "such as gbk");
}

#[test]
fn a_huge_glob_pattern_or_packed_list_is_refused_in_few_words() {
    let (daemon, _) = serve(&[], &[("a", b"a")]);
    let values = format!("[{}0]", "[0],".repeat(900_000));
    let step = |arguments: &str| json!({ "tool": "get_ui_dump", "arguments": arguments });
    for (tool, arguments, cause) in [
        ("list_files", json!({ "glob": "*".repeat(100_000) }), "longer than 1000"),
        ("list_files", json!({ "glob": "{".repeat(499) + "a" + &"}".repeat(499) }), "Bad glob"),
        ("search_files", json!({ "pattern": "a?".repeat(100_000) }), "longer than 10000"),
        ("get_ui_dump", json!({ "filter": "é".repeat(1 << 20) }), "longer than 400"),
        ("get_ui_dump", json!({ "returned_attributes": values }), "over 2000 values"),
        ("get_screenshot", json!({ "region": "1 ".repeat(1 << 20) }), "over 2000 items"),
        ("run_steps", json!({ "steps": values }), "over 2000 values"),
        ("run_steps", json!({ "steps": [step(&values)] }), "over 2000 values"),
        ("run_steps", json!({ "steps": vec![step(&values[..3000]); 20] }), "over 2000 values"),
    ] {
        let refusal = daemon.err(tool, arguments);
        assert_has(&refusal, cause);
        assert!(refusal.len() < 3000, "{tool}: {}", refusal.len());
    }
    assert_lacks(&daemon.process.printed(), "panicked");
}

#[test]
fn a_progressive_jpeg_is_refused_by_all_the_memory_that_it_would_take() {
    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(8, 8).write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    let mut jpeg = jpeg.into_inner();
    let frame = jpeg.windows(2).position(|marker| marker == b"\xff\xc0").unwrap();
    jpeg[frame + 1] = 0xc2;
    jpeg[frame + 5..frame + 9].copy_from_slice(&[6144_u16.to_be_bytes(), 8192_u16.to_be_bytes()].concat());
    let (daemon, _) = serve(&[], &[("photo.jpg", &jpeg)]);
    assert_has(&daemon.err("read_file", json!({ "path": "photo.jpg" })), "8192x6144, past the limit");
}

#[test]
fn the_next_daemon_removes_what_a_killed_upload_left() {
    let (daemon, root) = serve(&[], &[("inbox/kept.part", b"")]);
    let mut upload = std::net::TcpStream::connect(("127.0.0.1", daemon.port())).unwrap();
    let head = "PUT /transfer?path=inbox/new/a HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100";
    write!(upload, "{head}\r\nAuthorization: {}\r\n\r\nhalf", daemon.bearer()).unwrap();
    let names = || Vec::from_iter(fs::read_dir(root.join("inbox")).unwrap().map(|entry| entry.unwrap().file_name()));
    eventually("the draft is made", || names().len() == 2);
    let rig = daemon.rig.clone();
    daemon.stop(Signal::KILL);
    rig.serve(&[]).tool_names();
    assert_eq!(names(), ["kept.part"]);
}
