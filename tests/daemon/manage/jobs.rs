//! Installs and recordings that outlast their call.

use serde_json::{Value, json};
use simulated_phone::{Answer, End, apk};

use super::{APP, file, ran, serve};
use crate::support::{assert_has, eventually};

fn job(reply: &str) -> Value {
    assert_has(reply, "Still running: ");
    json!({ "job": reply.rsplit_once("job=").unwrap().1 })
}

#[test]
fn an_install_goes_on_after_its_call_and_is_not_begun_twice() {
    let daemon = serve(&[]);
    let arguments = file(&daemon, &apk::build(&APP));
    daemon.phone.answer("pm install", Answer::only(End::Hold));
    let job = job(&daemon.ok("install_app", json!({ "path": "app.apk", "timeout": 0 })));
    assert_has(&daemon.err("install_app", arguments), job["job"].as_str().unwrap());
    assert_has(&daemon.ok("wait_for_job", json!({ "job": job["job"], "timeout": "0.1s" })), "Still running");
    assert_has(&daemon.as_guest("guest", "manage").err("wait_for_job", job.clone()), "No such job");
    daemon.phone.release("pm install");
    for _ in 0..2 {
        assert_has(&daemon.ok("wait_for_job", job.clone()), "Installed com.example.shop");
    }
}

#[test]
fn a_long_recording_is_kept_unless_the_owner_pauses() {
    let daemon = serve(&[]);
    let record = |path| {
        daemon.phone.answer("screenrecord", Answer::only(End::Hold));
        job(&daemon.ok("record_screen", json!({ "path": path, "seconds": 180, "timeout": 0 })))
    };
    let paused = record("paused.mp4");
    eventually("the recording begins", || ran(&daemon, "screenrecord"));
    std::fs::write(daemon.rig.state_file("paused"), "").unwrap();
    assert_has(&daemon.err("wait_for_job", paused), "stopped and discarded");
    std::fs::remove_file(daemon.rig.state_file("paused")).unwrap();

    let kept = record("kept.mp4");
    daemon.phone.release("screenrecord");
    assert_has(&daemon.ok("wait_for_job", kept), "Recorded 180 s");
    let videos = std::fs::read_dir(daemon.rig.scratch("root")).unwrap().map(|file| file.unwrap().file_name());
    assert_eq!(Vec::from_iter(videos), ["kept.mp4"]);
}
