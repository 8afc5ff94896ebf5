//! Pictures of the screen.

use image::RgbImage;
use serde_json::{Value, json};
use simulated_phone::{Answer, Fault, Frame, PixelFormat, Screen};

use crate::screen::{on_both_routes, outline, ref_of, showing, stock, times_run};
use crate::support::{Daemon, assert_has, assert_lacks, corpus};

struct Shot {
    caption: String,
    mime_type: String,
    bytes: usize,
    image: RgbImage,
}

#[track_caller]
fn shoot(daemon: &Daemon, arguments: Value) -> Shot {
    let mut reply = daemon.call("get_screenshot", arguments);
    assert!(!reply.failed, "{}", reply.text);
    let (mime_type, bytes) = reply.media.pop().unwrap();
    assert_eq!(image::guess_format(&bytes).unwrap().to_mime_type(), mime_type);
    let image = image::load_from_memory(&bytes).unwrap().into_rgb8();
    Shot { caption: reply.text, mime_type, bytes: bytes.len(), image }
}

/// Compares a sample of the picture's pixels with the frame's at the same places.
#[track_caller]
fn assert_shows(image: &RgbImage, frame: &Frame) {
    let scale = f64::from(frame.width) / f64::from(image.width());
    assert!((f64::from(frame.height) / scale - f64::from(image.height())).abs() < 3.0, "it is out of shape");
    let mut random = fastrand::Rng::with_seed(1);
    let is_alike = |_: &u32| {
        let (x, y) = (random.u32(..image.width() - 1), random.u32(..image.height() - 3));
        let [from_x, from_y] = [x, y].map(|value| ((f64::from(value) + 0.5) * scale) as i32);
        image[(x, y)].0.iter().zip(frame.pixel(from_x, from_y)).all(|(found, wanted)| found.abs_diff(wanted) < 20)
    };
    let alike = (0..1000).filter(is_alike).count();
    assert!(alike > 880, "only {alike} of 1000 pixels are alike");
}

/// Small, since an unoptimised build converts pixels slowly.
fn small_phone(daemon: &Daemon) {
    daemon.phone.change(|state| (state.display.width, state.display.height, state.display.density) = (360, 800, 140));
}

#[test]
fn a_screenshot_is_a_halved_jpeg_whose_caption_says_how_to_tap_on_it() {
    on_both_routes(Screen::Settings, |daemon| {
        let shot = shoot(daemon, json!({}));
        assert_eq!((shot.image.dimensions(), &*shot.mime_type), ((540, 1200), "image/jpeg"));
        assert_has(&shot.caption, "image_width=540");
        assert_lacks(&shot.caption, "black");
        assert_shows(&shot.image, &daemon.phone.frame().unwrap());
        let png = shoot(daemon, json!({ "format": "PNG", "max_size": "600" }));
        assert_eq!((png.image.dimensions(), &*png.mime_type), ((270, 600), "image/png"));
    });
}

#[test]
fn the_owners_screenshot_is_one_raw_screencap_and_no_other_process() {
    let daemon = stock(Screen::Settings).as_console();
    daemon.ok("get_screenshot", json!({}));
    let before = daemon.phone.commands().len();
    daemon.ok("get_screenshot", json!({}));
    assert_eq!(daemon.phone.commands()[before..].iter().map(|run| run.line()).collect::<Vec<_>>(), ["screencap"]);
}

#[test]
fn every_header_and_pixel_format_gives_the_picture() {
    use PixelFormat::*;
    let daemon = stock(Screen::Settings);
    small_phone(&daemon);
    for (api, formats) in
        [(26, &[Rgba8888, Rgb888, Rgb565][..]), (34, &[Rgbx8888, Bgra8888, Rgba1010102, RgbaFp16, Vendor])]
    {
        for &format in formats {
            daemon.phone.change(|state| (state.api, state.display.pixel_format) = (api, format));
            assert_shows(&shoot(&daemon, json!({})).image, &daemon.phone.frame().unwrap());
        }
    }
    assert_eq!(times_run(&daemon, "screencap -p"), 2);
}

#[test]
fn a_short_header_before_a_clear_pixel_shifts_nothing() {
    let daemon = stock(Screen::Settings);
    daemon.phone.answer("screencap", Answer::stdout([2, 1, 1, 0, 0xff00_00ffu32].map(u32::to_le_bytes).concat()));
    assert_eq!(*shoot(&daemon, json!({ "format": "png" })).image, [0, 0, 0, 255, 0, 0]);
}

#[test]
fn a_foldable_gives_its_lit_display() {
    on_both_routes(Screen::Settings, |daemon| {
        daemon.phone.change(|state| state.display.foldable = true);
        assert_shows(&shoot(daemon, json!({})).image, &daemon.phone.frame().unwrap());
        assert_eq!(times_run(daemon, "screencap -d"), 1);
    });
}

#[test]
fn folding_is_noticed_at_the_next_screenshot() {
    let daemon = stock(Screen::Settings);
    daemon.phone.change(|state| state.display.foldable = true);
    let dark = daemon.phone.state().display.panels()[0];
    let viewport = format!("mViewports=[DisplayViewport{{valid=true, displayId=0, uniqueId='local:{dark}'}}]");
    daemon.phone.answer("dumpsys display", Answer::stdout(viewport).times(1));
    assert_has(&shoot(&daemon, json!({})).caption, "black");
    assert_shows(&shoot(&daemon, json!({})).image, &daemon.phone.frame().unwrap());
}

#[test]
fn a_black_or_refused_frame_is_explained() {
    on_both_routes(Screen::Settings, |daemon| {
        small_phone(daemon);
        daemon.phone.fail(Fault::BlackFrame);
        let caption = daemon.ok("get_screenshot", json!({}));
        ["screen may be off", "secure"].iter().for_each(|cause| assert_has(&caption, cause));
        daemon.phone.mend(Fault::BlackFrame);
        daemon.phone.fail(Fault::SecureWindow);
        // A debuggable app's secure window is open, and still black.
        daemon.phone.show(Screen::Form);
        assert_has(&daemon.ok("get_screenshot", json!({})), "secure");
        daemon.phone.change(|state| state.api = 30);
        assert_has(&daemon.err("get_screenshot", json!({})), "secure");
    });
}

#[test]
fn a_cut_or_vast_frame_is_refused() {
    let daemon = stock(Screen::Settings);
    daemon.phone.fail(Fault::FrameTruncated);
    assert_has(&daemon.err("get_screenshot", json!({})), "wrong length");
    daemon.phone.answer("screencap", Answer::stdout([9000, 9000, 1, 1].map(u32::to_le_bytes).concat()));
    assert_has(&daemon.err("get_screenshot", json!({})), "8192");
}

#[test]
fn noise_at_full_size_stays_within_the_limits() {
    let daemon = stock(Screen::Settings);
    daemon.phone.fail(Fault::NoisyFrame);
    let shot = shoot(&daemon, json!({ "max_size": 4000, "format": "png" }));
    assert!(shot.bytes <= android_mcpd::tools::MEDIA_LIMIT && shot.image.height() <= 2000);
    assert_has(&shot.caption, "so it is a JPEG");
    assert_has(&shot.caption, &format!("image_width={}.", shot.image.width()));
}

#[test]
fn a_crop_has_full_detail() {
    on_both_routes(Screen::Settings, |daemon| {
        let switch = daemon.phone.view("wifi_switch").unwrap();
        let shot = shoot(daemon, json!({ "ref": ref_of(&outline(daemon), "switch on"), "format": "png" }));
        assert_eq!(shot.image.dimensions(), (switch.bounds.width() as u32, switch.bounds.height() as u32));
        assert_eq!(Some(shot.image[(0, 0)].0), switch.colour());
        assert_has(&shot.caption, &format!("{}+x,{}+y", switch.bounds.left, switch.bounds.top));

        for region in ["50, 100, 250, 200", "[50,100][250,200]", "(50, 100), (250, 200)", "50 100 250 200"] {
            let scaled = shoot(daemon, json!({ "region": region, "image_width": 540 }));
            assert_eq!(scaled.image.dimensions(), (400, 200), "{region}");
        }
        assert_has(&daemon.err("get_screenshot", json!({ "region": [2000, 0, 2100, 50] })), "no part of");
        assert_has(&daemon.err("get_screenshot", json!({ "region": [1, 2, 3] })), "four numbers");
    });
}

#[test]
fn marks_are_drawn_and_listed_with_their_refs() {
    on_both_routes(Screen::Crashy, |daemon| {
        let (plain, marked) = (shoot(daemon, json!({})), shoot(daemon, json!({ "marks": true })));
        assert_has(&marked.caption, &format!("\n1: {} \"Crash\"", ref_of(&outline(daemon), "\"Crash\"")));
        let button = daemon.phone.view("Crash").unwrap().bounds;
        let edge = (button.centre().0 as u32 / 2, button.top as u32 / 2);
        assert_ne!(plain.image[edge], marked.image[edge]);
    });
}

#[cfg(target_os = "linux")]
#[test]
fn many_large_frames_at_once_cost_the_memory_of_a_small_one() {
    on_both_routes(Screen::Settings, |daemon| {
        let peak_kib = || {
            let status = std::fs::read_to_string(format!("/proc/{}/status", daemon.process.id())).unwrap();
            status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap().parse::<u32>().unwrap()
        };
        daemon.ok("get_screenshot", json!({ "max_size": 100 }));
        let before = peak_kib();
        daemon.phone.change(|state| (state.display.width, state.display.height) = (1344, 2992));
        std::thread::scope(|scope| (0..6).for_each(|_| drop(scope.spawn(|| daemon.ok("get_screenshot", json!({}))))));
        let growth = peak_kib() - before;
        assert!(growth < 1344 * 2992 * 4 / 1024, "{growth} KiB");
    });
}

#[test]
#[ignore = "needs the real captures"]
fn real_frames_and_screenshots_come_through() {
    let folder = corpus("ui");
    let daemon = showing(Screen::Launcher, &["--no-bridge"]);
    let raw = std::fs::read(corpus("misc/screencap-1280x720-rgba.raw")).unwrap();
    daemon.phone.answer("screencap", Answer::stdout(&raw[..]).times(1));
    assert_shows(&shoot(&daemon, json!({})).image, &Frame::decode(&raw).unwrap());

    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pictures: Vec<_> = files.filter(|path| path.extension().is_some_and(|it| it == "png")).collect();
    assert!(!pictures.is_empty());
    for path in pictures {
        eprintln!("{}", path.display());
        let picture = std::fs::read(&path).unwrap();
        daemon.phone.replay(std::fs::read(path.with_extension("xml")).unwrap(), Some(&picture));
        let shot = shoot(&daemon, json!({}));
        assert!(shot.image.height() <= 1568 && shot.image.width() <= 768);
        assert_lacks(&shot.caption, "black");
        assert_shows(&shot.image, &Frame::decode(&picture).unwrap());
    }
}
