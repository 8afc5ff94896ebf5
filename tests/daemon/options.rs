//! Flags, the environment and the config file.

use serde_json::json;

use crate::support::{Rig, assert_has, assert_lacks};

fn listed(rig: &Rig, flags: &[&str], tool: &str) -> bool {
    rig.run(&[flags, &["tools"]].concat()).ok().lines().any(|line| line.split(' ').next() == Some(tool))
}

#[test]
fn flags_beat_the_environment_which_beats_the_file() {
    let rig = Rig::shell();
    rig.write_config("enable = ['shell']");
    assert!(listed(&rig, &[], "run_shell"));
    let rig = rig.with_env("ANDROID_MCPD_ENABLE", "files");
    assert!(listed(&rig, &[], "read_file") && !listed(&rig, &[], "run_shell"));
    let flags = ["--enable", "web", "--enable=get_contacts"];
    assert!(
        listed(&rig, &flags, "get_weather")
            && listed(&rig, &flags, "get_contacts")
            && !listed(&rig, &flags, "read_file")
    );
}

#[test]
fn restrictions_add_up_and_no_source_lifts_anothers() {
    let rig = Rig::shell().with_env("ANDROID_MCPD_DISABLE", "get_dumpsys").with_env("ANDROID_MCPD_READ_ONLY", "false");
    rig.write_config("disable = ['logs']\nread_only = true");
    let names = rig.serve(&["--disable", "get_properties", "--enable", "logs"]).tool_names();
    for gone in ["get_dumpsys", "get_properties", "get_logcat_output", "tap_screen"] {
        assert!(!names.contains(&gone.into()), "{gone}");
    }
    assert!(names.contains(&"get_device_info".into()));
}

#[test]
fn an_option_may_follow_the_command_and_still_adds_up() {
    let rig = Rig::shell();
    let listing =
        rig.run(&["--disable", "logs", "tools", "--enable=files", "--disable", "apps", "--json", "--read-only"]).ok();
    assert_has(&listing, "\"read_file\"");
    for gone in ["get_crashes", "list_apps", "tap_screen"] {
        assert_lacks(&listing, &format!("\"name\":\"{gone}\""));
    }
    assert_has(&rig.run(&["tools", "--enable"]).err(), "--enable");
    assert_has(&rig.run(&["tools", "--nothing"]).err(), "--nothing");
}

#[test]
fn a_file_as_people_write_it_reads_the_same() {
    for text in [
        "\u{feff}disable = [\"get_dumpsys\"]\r\nread_only = true\r\n",
        "Disable = ' GET_DUMPSYS , '\nread-only = 'Yes'\nport = '8000'\nmode = 'SSE'\nhost = 'localhost'",
    ] {
        let rig = Rig::shell();
        rig.write_config(text);
        assert!(
            !listed(&rig, &[], "get_dumpsys")
                && !listed(&rig, &[], "tap_screen")
                && listed(&rig, &[], "get_properties")
        );
    }
}

#[test]
fn an_unknown_name_or_a_bad_value_stops_start_up_and_is_named() {
    let refused = |rig: Rig, flags: &[&str]| rig.run(&[flags, &["--port", "0"]].concat()).err();
    assert_has(&refused(Rig::shell(), &["--disable", "inptu"]), "Did you mean input?");
    assert_has(&refused(Rig::shell(), &["--mode", "stdio", "--confirm", "nothing"]), "\"nothing\"");
    assert_has(&refused(Rig::shell().with_env("ANDROID_MCPD_DISABEL", "input"), &[]), "ANDROID_MCPD_DISABEL");
    assert_has(&refused(Rig::shell().with_env("ANDROID_MCPD_READ_ONLY", "maybe"), &[]), "true or false");
    assert_has(&refused(Rig::shell(), &["--config", "/no/such.toml"]), "/no/such.toml");
    for (text, cause) in
        [("port = 99999", "port in "), ("[server]\nport = 1", "no sections"), ("\nport = = 1", "line 2")]
    {
        let rig = Rig::shell();
        rig.write_config(text);
        assert_has(&refused(rig, &[]), cause);
    }
}

#[test]
fn a_key_is_not_taken_from_the_command_line_nor_shown_in_an_error() {
    let rig = Rig::shell();
    assert_has(&rig.run(&["--amap-key", "k3y", "tools"]).err(), "config file");
    rig.write_config("amap_key = k3y");
    assert_lacks(&rig.run(&["tools"]).err(), "k3y");
}

#[test]
fn a_switched_off_tool_says_how_to_switch_it_on() {
    let daemon = Rig::shell().serve(&["--disable", "get_dumpsys", "--read-only"]);
    assert_has(&daemon.err("run_shell", json!({ "command": "id" })), "--enable shell");
    assert_has(&daemon.err("get_dumpsys", json!({ "service": "battery" })), "--disable");
    assert_has(&daemon.err("tap_screen", json!({ "x": 1, "y": 1 })), "--read-only");
    assert!(daemon.phone.events().is_empty());
}

#[test]
fn a_file_with_every_option_of_the_first_release_opens_whole() {
    let rig = Rig::shell();
    let (root, temporary) = (rig.scratch("root"), rig.scratch("temporary"));
    std::fs::write(root.join("mine.txt"), "").unwrap();
    rig.write_config(&format!(
        r#"mode = "streamable_http"
        host = "[::1]"
        port = 8000.0
        allow_host = ["phone.lan", "a.lan,b.lan"]
        tls = "n"
        enable = ["files", "files-write", "web"]
        disable = "search_web"
        read_only = 0
        dry_run = "on"
        confirm = []
        confirm_seconds = "45"
        sms_per_hour = 3
        files_root = {root:?}
        privilege = "Direct"
        no_bridge = true
        temp_dir = {temporary:?}
        log_level = "INFO"
        config = "ignored.toml"
        devtools_url = "http://127.0.0.1:1"
        searxng_url = "http://127.0.0.1:1"
        weather_url = "http://127.0.0.1:1"
        geocoding_url = "http://127.0.0.1:1"
        amap_url = "http://127.0.0.1:1"
        brave_url = "http://127.0.0.1:1"
        amap_key = 12345
        brave_key = " key ""#
    ));
    let daemon = rig.serve(&["--host", "127.0.0.1"]);
    assert_has(&daemon.ok("list_files", json!({})), "mine.txt");
    assert_has(&daemon.ok("delete_file", json!({ "path": "mine.txt" })), "Dry run");
    assert_has(&daemon.err("search_web", json!({ "query": "a" })), "--disable");
    assert_eq!(daemon.http("GET", "/healthz", &[("host", "b.lan")], b"").status, 200);
}

#[test]
fn a_file_behind_a_broken_link_stops_start_up() {
    for link in ["config.toml", "."] {
        let rig = Rig::shell();
        let link: std::path::PathBuf = rig.state_file(link).components().collect();
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink("moved", link).unwrap();
        assert_has(&rig.run(&["--port", "0"]).err(), "a link to nothing");
    }
}

#[test]
fn a_file_in_another_encoding_or_without_quotes_is_read_or_its_fault_named() {
    let rig = Rig::shell();
    rig.write_config("enable = files");
    assert_has(&rig.run(&["tools"]).err(), "quotes around it");
    let write = |bytes: &[u8]| std::fs::write(rig.state_file("config.toml"), bytes).unwrap();
    let utf16: Vec<u8> = "\u{feff}enable = 'files'\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    write(&utf16);
    assert!(listed(&rig, &[], "read_file"));
    for bytes in [&utf16[2..], &encoding_rs::GBK.encode("deny_apps = '微信'").0] {
        write(bytes);
        assert_has(&rig.run(&["tools"]).err(), "Save it as UTF-8");
    }
}
