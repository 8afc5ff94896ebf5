//! Location, sensors, photos and recordings.

use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageEncoder};
use serde_json::json;
use simulated_phone::termux_api::{Effect, Fix, Personal};

use crate::personal::{in_termux, running, started};
use crate::support::{Daemon, assert_has, eventually};

fn serve() -> Daemon {
    in_termux(Personal::default(), &[])
}

#[track_caller]
fn assert_no_file_is_left(daemon: &Daemon) {
    let left: Vec<_> = std::fs::read_dir(daemon.phone.prefix().join("tmp")).unwrap().collect();
    assert!(left.is_empty(), "{left:?}");
}

fn fix(provider: &str, age_ms: u64) -> Option<Fix> {
    Some(Fix { latitude: -33.8568, longitude: 151.2153, accuracy: 4.2, provider: provider.into(), age_ms })
}

#[test]
fn a_recent_fix_is_used_and_an_old_one_renewed() {
    let daemon = serve();
    daemon.phone.termux_api().change(|app| app.last_fix = fix("gps", 30_000));
    assert_eq!(
        daemon.ok("get_location", json!({})),
        "latitude -33.856800, longitude 151.215300 within 5 m, by gps, 30s ago"
    );
    assert_eq!(started(&daemon, "Location").len(), 1);
    daemon.phone.termux_api().change(|app| app.last_fix = fix("gps", 600_000));
    assert_eq!(
        daemon.ok("get_location", json!({})),
        "latitude 39.908700, longitude 116.397500 within 19 m, by network, 0s ago"
    );
    daemon.phone.termux_api().change(|app| app.next_fix = fix("gps", 0));
    assert_has(&daemon.ok("get_location", json!({ "precise": true })), "by gps, 0s ago");
}

#[test]
fn a_stale_location_is_called_stale_and_none_is_an_error() {
    let daemon = serve();
    daemon.phone.termux_api().change(|app| app.background_limits = true);
    assert_has(&daemon.err("get_location", json!({ "timeout_seconds": 1 })), "found no location in 1 s");

    let daemon = serve();
    daemon.phone.termux_api().change(|app| (app.background_limits, app.last_fix) = (true, fix("gps", 7_500_000)));
    let said = daemon.ok("get_location", json!({ "timeout_seconds": 1 }));
    assert!(said.starts_with("Stale: ") && said.contains("2h 5m ago"), "{said}");
}

#[test]
fn nothing_is_sent_behind_a_search_for_a_location_so_nothing_happens_late() {
    let daemon = serve();
    daemon.phone.termux_api().change(|app| app.next_fix = None);
    daemon.err("get_location", json!({ "timeout_seconds": 1 }));
    let notify = || daemon.call("notify", json!({ "text": "Hi" }));
    assert_has(&notify().text, "still looking for a location and takes no other request meanwhile, so nothing was");
    daemon.phone.termux_api().change(|app| app.next_fix = fix("network", 0));
    eventually("the search ends", || running(&daemon) == 0);
    assert_eq!(daemon.phone.effects(), []);
    assert!(!notify().failed);
}

#[test]
fn sensors_are_listed_and_read_once() {
    let daemon = serve();
    assert_has(&daemon.ok("read_sensor", json!({})), "\"LSM6DSO Gyroscope\"\n");
    assert_eq!(daemon.ok("read_sensor", json!({ "sensor": "ACCEL" })), "\"LSM6DSO Accelerometer\": 0.12, -0.03, 9.81");
    assert_eq!(daemon.ok("read_sensor", json!({ "sensor": "ambient_light" })), "\"TMD3702 Ambient Light\": 212.5");
    assert_has(&daemon.err("read_sensor", json!({ "sensor": "smell" })), "Use one of:\n\"LSM6DSO");
    assert_has(&daemon.err("read_sensor", json!({ "sensor": "motion" })), "gave no reading");
}

/// A landscape JPEG, dark on its left, that asks to be turned a quarter clockwise.
fn sideways_photo(width: u32, height: u32) -> Vec<u8> {
    let row: Vec<u8> = (0..width).map(|x| if x < width / 2 { 0 } else { 255 }).collect();
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 80);
    encoder.set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".into()).unwrap();
    encoder.write_image(&row.repeat(height as usize), width, height, ExtendedColorType::L8).unwrap();
    jpeg
}

#[test]
fn a_photo_comes_upright_and_small_and_leaves_no_file() {
    let daemon = serve();
    std::fs::write(daemon.phone.file("photo"), sideways_photo(2400, 1200)).unwrap();
    std::fs::create_dir_all(daemon.phone.prefix().join("tmp/android-mcpd-capture-of-a-killed-daemon/x")).unwrap();
    let reply = daemon.call("take_photo", json!({ "camera": "selfie" }));
    let [(mime_type, bytes)] = &reply.media[..] else { panic!("{}", reply.text) };
    let picture = image::load_from_memory(bytes).unwrap().into_luma8();
    let (width, height) = picture.dimensions();
    assert!(mime_type == "image/jpeg" && width < height && height <= 2000, "{mime_type} {width}x{height}");
    assert!(picture[(width / 2, 10)][0] < 30 && picture[(width / 2, height - 10)][0] > 225);
    assert_eq!(daemon.phone.effects(), [Effect::Photo { camera: "1".into() }]);
    assert_no_file_is_left(&daemon);
}

#[test]
fn an_empty_or_broken_photo_is_an_error() {
    let daemon = serve();
    std::fs::write(daemon.phone.file("photo"), "not a picture").unwrap();
    assert_has(&daemon.err("take_photo", json!({})), "cannot be used");
    daemon.phone.termux_api().change(|app| app.background_limits = true);
    assert_has(&daemon.err("take_photo", json!({})), "no picture (0 bytes)");
    assert_no_file_is_left(&daemon);
}

#[test]
fn a_recording_comes_as_audio_and_leaves_no_file() {
    let daemon = serve();
    let reply = daemon.call("record_audio", json!({ "seconds": 1 }));
    let [(mime_type, bytes)] = &reply.media[..] else { panic!("{}", reply.text) };
    assert_eq!((&**mime_type, &bytes[4..8]), ("audio/mp4", &b"ftyp"[..]));
    assert_eq!(daemon.phone.effects(), [Effect::Recording { milliseconds: 1000 }]);
    assert_no_file_is_left(&daemon);
}

#[test]
fn a_recording_that_never_closes_is_stopped_and_discarded() {
    let daemon = serve();
    daemon.phone.termux_api().change(|app| app.recorder_stalls = true);
    assert_has(&daemon.err("record_audio", json!({ "seconds": 1 })), "not finished");
    assert_eq!(daemon.phone.effects().last(), Some(&Effect::RecordingStopped));
    assert_no_file_is_left(&daemon);
}

#[test]
fn read_only_keeps_the_camera_the_microphone_and_the_dialogs_off() {
    let daemon = in_termux(Personal::default(), &["--read-only"]);
    for tool in ["take_photo", "record_audio", "ask_user", "notify", "speak"] {
        assert_has(&daemon.err(tool, json!({})), "--read-only");
    }
    daemon.ok("get_location", json!({}));
}
