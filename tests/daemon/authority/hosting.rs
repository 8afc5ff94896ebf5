//! No process gains rights because another started or stopped, and the owner can always start the daemon.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use simulated_phone::{Fault, Screen};

use super::audit;
use crate::support::{Rig, Running, assert_has, assert_lacks};

fn stdio(rig: &Rig, options: &[&str]) -> Running {
    let mut client = Running::start(rig.command(&["--mode", "stdio"]).args(options));
    assert_has(&call(&mut client, "get_properties", json!({})), "ro.product.model");
    client
}

fn call(client: &mut Running, tool: &str, arguments: Value) -> String {
    let params = json!({ "name": tool, "arguments": arguments });
    client.write_line(json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }));
    client.line_with("\"id\":1")
}

fn tap(client: &mut Running) -> String {
    call(client, "tap_screen", json!({ "x": 500, "y": 900, "observe": false }))
}

fn shell(client: &mut Running) -> String {
    call(client, "run_shell", json!({ "command": "true" }))
}

#[test]
fn a_client_stays_read_only_when_a_read_only_daemon_stops() {
    let rig = Rig::shell();
    let (daemon, mut client) = (rig.serve(&["--read-only"]), stdio(&rig, &[]));
    daemon.stop(Signal::TERM);
    assert_has(&tap(&mut client), "without --read-only");

    let daemon = rig.serve(&["--enable", "shell"]);
    assert_has(&tap(&mut client), "until it is restarted");
    assert_has(&shell(&mut client), "switched off");
    assert!(rig.phone.events().is_empty());
    daemon.ok("run_shell", json!({ "command": "true" }));
    assert_has(&shell(&mut stdio(&rig, &[])), "Exit status 0");
}

#[test]
fn a_client_loses_what_only_the_stopped_daemon_gave_it_until_that_is_back() {
    let rig = Rig::shell();
    let (daemon, mut client) = (rig.serve(&["--enable", "shell"]), stdio(&rig, &[]));
    daemon.stop(Signal::TERM);
    assert_has(&shell(&mut client), "switched off");
    let _daemon = rig.serve(&["--enable", "shell"]);
    assert_has(&shell(&mut client), "Exit status 0");
}

#[test]
fn a_host_lends_other_clients_none_of_its_options() {
    let rig = Rig::shell();
    let root = rig.scratch("private");
    let mut host =
        stdio(&rig, &["--enable", "shell,files", "--disable", "input", "--files-root", root.to_str().unwrap()]);
    let mut guest = stdio(&rig, &["--enable", "files"]);
    assert_has(&shell(&mut host), "Exit status 0");
    assert_has(&shell(&mut guest), "switched off");
    assert_has(&call(&mut guest, "list_files", json!({})), "so nothing was done");
    assert_has(&tap(&mut host), "switched off");
    assert_has(&tap(&mut guest), "Tapped");
    assert_has(&rig.run(&["call", "run_shell", "command=true"]).err(), "switched off");
}

#[test]
fn a_host_opens_no_secure_window_to_other_clients() {
    for option in ["--secure-apps", "--apps"] {
        let rig = Rig::shell();
        rig.phone.show(Screen::Settings);
        rig.phone.fail(Fault::SecureWindow);
        let (mut host, mut guest) = (stdio(&rig, &[option, "Settings"]), stdio(&rig, &[]));
        assert_has(&call(&mut host, "get_ui_dump", json!({})), "Bluetooth");
        assert_has(&call(&mut guest, "get_ui_dump", json!({})), "marks its window secure");
    }
}

#[test]
fn the_owners_daemon_takes_over_even_from_a_suspended_host() {
    let rig = Rig::shell();
    rig.phone.show(Screen::Settings);
    let mut host = stdio(&rig, &[]);
    assert_has(&call(&mut host, "get_ui_dump", json!({})), "Airplane mode");
    kill_process(Pid::from_raw(host.id() as i32).unwrap(), Signal::STOP).unwrap();
    let daemon = rig.serve(&["--read-only"]);
    assert_has(&tap(&mut host), "without --read-only");
    // Android admits one reader of the screen, so the host's must have gone.
    assert_has(&daemon.ok("get_ui_dump", json!({})), "Airplane mode");
    assert!(rig.phone.commands().iter().all(|run| run.argv[0] != "uiautomator"));
}

#[test]
fn a_stdio_client_is_an_agent_and_call_is_the_owner() {
    let rig = Rig::shell();
    rig.phone.show(Screen::Termux);
    rig.phone.change(|state| state.ui.blind_text = "CODE-1234".into());
    let mut client = stdio(&rig, &[]);
    assert_lacks(&call(&mut client, "get_ui_dump", json!({})), "CODE-1234");
    assert_has(&rig.run(&["call", "get_ui_dump"]).ok(), "CODE-1234");
    assert_eq!(audit(&rig)[0], "stdio get_properties done");
}
