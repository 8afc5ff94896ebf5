//! `run_shell`.

use serde_json::json;

use crate::support::{Daemon, Rig, assert_has, assert_lacks, eventually, is_alive};

fn daemon() -> Daemon {
    Rig::shell().with_env("ANDROID_MCPD_TOKEN", "the-owners-own-token").serve(&["--enable", "shell"])
}

#[test]
fn it_gives_the_exit_status_and_both_streams() {
    let daemon = daemon();
    let reply = daemon.ok("run_shell", json!({ "command": "cat\r\necho oops >&2\r\nexit 3", "stdin": "你好" }));
    assert_eq!(reply, "Exit status 3.\nstdout:\n你好\nstderr:\noops");
    assert_eq!(daemon.ok("run_shell", json!({ "command": "kill -9 $$" })), "Killed by a signal.");
    assert_lacks(&daemon.ok("run_shell", json!({ "command": "env" })), &daemon.token);
}

#[test]
fn it_runs_as_either_user() {
    let rig = Rig::app();
    let ask = |daemon: &Daemon, user| {
        daemon.call("run_shell", json!({ "command": "$ANDROID_ROOT/bin/id -u", "user": user })).text
    };
    let daemon = rig.serve(&["--enable", "shell"]);
    assert_has(&ask(&daemon, "Termux"), &simulated_phone::Uid::App.number().to_string());
    assert_has(&ask(&daemon, "shell"), "rights");
    rig.phone.set_launcher(simulated_phone::Launcher::Rish, simulated_phone::Consent::Granted);
    assert_has(&ask(&daemon, "SHELL"), "stdout:\n2000");
}

#[test]
fn long_output_keeps_its_start_and_its_end() {
    let reply = daemon().ok("run_shell", json!({ "command": "seq 300000" }));
    assert!(
        reply.starts_with("Exit status 0.\nstdout:\n1\n2\n")
            && reply.ends_with("299999\n300000")
            && reply.len() < 32_000
    );
    assert_has(&reply, "MiB left out");
}

#[test]
fn at_the_deadline_the_whole_group_is_killed_and_the_output_kept() {
    let reply = daemon().err("run_shell", json!({ "command": "sleep 600 & echo $!; wait", "timeout_seconds": 2 }));
    assert_has(&reply, "Killed, with all that it started, after 2 s");
    let pid = reply.lines().next_back().unwrap().parse().unwrap();
    eventually("the background process dies", || !is_alive(pid));
}
