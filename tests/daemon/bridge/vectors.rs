//! Plays tests/bridge/vectors.txt, whose first lines explain it, to the simulated phone's bridge.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use regex::{Captures, Regex};
use simulated_phone::{Screen, Uid};

use crate::support::{Rig, assert_has};

#[test]
fn the_simulated_bridge_holds_the_protocol_vectors() {
    let rig = Rig::shell();
    let dex = rig.scratch("dex").join("bridge.dex");
    std::fs::write(&dex, super::DEX).unwrap();
    let mut command = rig.phone.command(Uid::Shell, "app_process");
    command.env("CLASSPATH", dex).args(["/", "mcpd.Bridge", "600000"]);
    let mut bridge = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut requests, mut replies) = (bridge.stdin.take().unwrap(), BufReader::new(bridge.stdout.take().unwrap()));

    let (mut tree, mut kept) = (String::new(), String::new());
    // Events and windows, in the last reply and the one before.
    let (mut last, mut before) = ([0u64; 2], [0; 2]);
    let blank = Regex::new(r"\{(\w+)(\.centre)?\}").unwrap();
    for line in include_str!("../../bridge/vectors.txt").lines() {
        match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
            [""] | ["#", ..] => {}
            ["=", screen] => rig.phone.show(if screen == "form" { Screen::Form } else { Screen::Settings }),
            [">", ..] => {
                let request = blank.replace_all(&line[2..], |found: &Captures| match (&found[1], found.get(2)) {
                    ("kept", _) => kept.clone(),
                    ("events", _) => last[0].to_string(),
                    (name, None) => handle(&tree, name),
                    (name, Some(_)) => {
                        let (x, y) = rig.phone.view(name).unwrap().bounds.centre();
                        format!("{x} {y}")
                    }
                });
                writeln!(requests, "{}", request.replace('␣', " ")).unwrap();
            }
            ["<", id, rest] => {
                let (status, part) = rest.split_once(' ').unwrap_or((rest, ""));
                let mut header = String::new();
                replies.read_line(&mut header).unwrap();
                let words: Vec<&str> = header.trim_end().split(' ').collect();
                assert_eq!(words[..2], [id, status]);
                (before, last) = (last, [words[2].parse().unwrap(), words[3].parse().unwrap()]);
                let mut body = vec![0; words[4].parse().unwrap()];
                replies.read_exact(&mut body).unwrap();
                let body = String::from_utf8(body).unwrap_or_default();
                assert_has(&body, part);
                if body.starts_with("<?xml") {
                    tree = body;
                }
            }
            [sign @ ("?" | "!"), name, part] => assert_eq!(node(&tree, name).contains(part), sign == "?", "{line}"),
            ["keep", name] => kept = handle(&tree, name),
            ["events", change] => assert_eq!(last[0] > before[0], change == "more", "{line}"),
            ["windows", change] => assert_eq!(last[1] > before[1], change == "more", "{line}"),
            _ => panic!("{line}"),
        }
    }
    drop(requests);
    bridge.wait().unwrap();
}

fn node<'a>(tree: &'a str, name: &str) -> &'a str {
    tree.split("<node").find(|tag| tag.contains(&format!(":id/{name}\""))).unwrap()
}

fn handle(tree: &str, name: &str) -> String {
    node(tree, name).split("handle=\"").nth(1).unwrap().split('"').next().unwrap().to_owned()
}
