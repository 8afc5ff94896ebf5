//! The simulated commands, run as the daemon runs them.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Output;

use simulated_phone::{Answer, Consent, End, Fault, Frame, Input, Launcher, Phone, Screen, Uid};

struct Scratch(Phone);

impl Scratch {
    fn new() -> Self {
        let root = std::env::temp_dir().join(format!("simulated-phone-{:x}", fastrand::u64(..)));
        Self(Phone::create(&root, Path::new(env!("CARGO_BIN_EXE_simulated-phone"))))
    }

    fn run(&self, uid: Uid, script: &str) -> Output {
        self.command(uid, "sh").args(["-c", &format!("exec {script}")]).output().unwrap()
    }

    fn shell(&self, script: &str) -> String {
        let output = self.run(Uid::Shell, script);
        assert!(output.status.success() && output.stderr.is_empty(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn tap(&self, name: &str) {
        let (x, y) = self.view(name).unwrap_or_else(|| panic!("no view {name}")).bounds.centre();
        self.shell(&format!("input tap {x} {y}"));
    }
}

impl std::ops::Deref for Scratch {
    type Target = Phone;

    fn deref(&self) -> &Phone {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        std::fs::remove_dir_all(self.root()).unwrap();
    }
}

fn stderr(output: &Output) -> &str {
    str::from_utf8(&output.stderr).unwrap()
}

#[test]
fn the_app_uid_is_refused_in_androids_several_ways() {
    let phone = Scratch::new();
    let hidden = phone.run(Uid::App, "dumpsys battery");
    assert_eq!((hidden.status.code(), stderr(&hidden)), (Some(0), "Can't find service: battery\n"));
    assert!(phone.run(Uid::App, "dumpsys power").stdout.starts_with(b"Permission Denial: can't dump"));
    assert_eq!(phone.run(Uid::App, "screencap").status.code(), Some(1));
    assert_eq!(phone.run(Uid::App, "uiautomator dump").status.signal(), Some(9));
    assert!(stderr(&phone.run(Uid::App, "input tap 1 1")).contains("INJECT_EVENTS"));
    assert_eq!(phone.events(), []);
}

#[test]
fn taps_and_swipes_drive_settings() {
    let phone = Scratch::new();
    phone.tap("Settings");
    phone.tap("wifi_switch");
    assert!(!phone.state().ui.wifi);
    phone.tap("All items");
    phone.shell("input swipe 500 2000 500 1000 300");
    assert!(phone.state().ui.scroll > 1500, "a quick swipe flings");
    assert!(phone.shell("uiautomator dump --windows /dev/stdout").contains("text=\"Item 15\""));
    assert!(phone.shell("dumpsys window").contains("u0 com.android.settings/com.android.settings.SubSettings}"));
    let received: Vec<_> = phone.events().into_iter().filter_map(|event| event.view).collect();
    assert_eq!(received, ["Settings", "wifi_switch", "All items", "list"]);
}

#[test]
fn typing_has_the_limits_of_the_virtual_keyboard() {
    let phone = Scratch::new();
    phone.show(Screen::Form);
    phone.tap("title");
    phone.shell("input text 'a%sb\"'");
    assert_eq!(phone.run(Uid::Shell, "input text 你好").status.code(), Some(255));
    assert!(phone.shell("uiautomator dump /dev/stdout").contains("text='a b\"'"));
    phone.change(|state| state.clipboard = "😀".into());
    phone.shell("input keycombination 113 29");
    phone.shell("input keyevent 279 KEYCODE_ENTER");
    assert!(phone.shell("uiautomator dump /dev/stdout").contains("text=\"&#128512;\""));
    phone.tap("Submit");
    assert_eq!(phone.events().last().unwrap().package.as_deref(), Some("com.android.inputmethod.latin"));
    assert_eq!(phone.state().ui.form.submissions, 1);
}

#[test]
fn frames_show_the_views_in_each_form() {
    let phone = Scratch::new();
    let frame = Frame::decode(&phone.run(Uid::Shell, "screencap").stdout).unwrap();
    let icon = phone.view("Notes").unwrap();
    let (x, y) = icon.bounds.centre();
    assert_eq!(Some(frame.pixel(x, y)), icon.colour());
    assert!(Frame::decode(&phone.run(Uid::Shell, "screencap -p").stdout).unwrap() == frame);
    phone.change(|state| (state.api, state.display.rotation) = (26, 1));
    let old = phone.run(Uid::Shell, "screencap").stdout;
    assert_eq!((old.len(), Frame::decode(&old).unwrap().width), (12 + 2400 * 1080 * 4, 2400));
}

#[test]
fn a_capture_is_replayed_and_knows_what_was_tapped() {
    let phone = Scratch::new();
    let xml = "<hierarchy><node package='a' text='x &gt; 1' clickable='true' bounds='[0,0][4,2]'/></hierarchy>";
    let picture = Frame { width: 4, height: 2, rgba: [9, 8, 7, 255].repeat(8) };
    phone.replay(xml, Some(&picture.png()));
    assert!(phone.shell("uiautomator dump /dev/stdout").starts_with(xml));
    assert_eq!(Frame::decode(&phone.run(Uid::Shell, "screencap").stdout), Ok(picture));
    phone.shell("input tap 1 1");
    let event = &phone.events()[0];
    assert_eq!((&event.input, event.view.as_deref()), (&Input::Tap(1, 1), Some("x > 1")));
}

#[test]
fn faults_and_answers_last_as_long_as_they_are_told() {
    let phone = Scratch::new();
    phone.fail_times(Fault::NullRoot, 1);
    assert!(stderr(&phone.run(Uid::Shell, "uiautomator dump")).contains("null root"));
    assert!(phone.shell("uiautomator dump").starts_with("UI hierchary dumped to"));
    phone.answer("wm size", Answer::stdout("odd").then(End::Exit(3)).times(1));
    assert_eq!(phone.run(Uid::Shell, "wm size").status.code(), Some(3));
    assert_eq!(phone.shell("wm size"), "Physical size: 1080x2400\n");
    assert_eq!(phone.commands().len(), 4);
    let _other_client = phone.connect_automation().unwrap();
    assert_eq!(phone.run(Uid::Shell, "uiautomator dump").status.signal(), Some(9));
}

#[test]
fn a_crash_leaves_a_dialog_a_log_and_a_report() {
    let phone = Scratch::new();
    assert!(phone.shell("am start -W -n com.example.gone/.Main").contains("does not exist"));
    assert!(phone.shell("am start -W --user 0 -n com.example.crashy/.MainActivity").contains("LaunchState: COLD"));
    let pid = phone.shell("pidof com.example.crashy");
    phone.tap("Crash");
    assert!(phone.view("Crashy keeps stopping").is_some());
    let log = phone.shell("logcat -d -b crash -v threadtime -v uid -t 1.000000 '*:E'");
    assert!(log.contains(&format!(" 10203  {0}  {0} E AndroidRuntime: FATAL EXCEPTION: main", pid.trim())), "{log}");
    assert!(phone.shell("dumpsys dropbox --print data_app_crash").contains("Cart.total(Cart.kt:42)"));
    assert!(phone.shell("dumpsys dropbox --print data_app_anr").contains("(No entries found.)"));
    assert!(!String::from_utf8(phone.run(Uid::App, "logcat -d").stdout).unwrap().contains("FATAL"));
}

#[test]
fn launchers_change_the_uid_once_they_are_allowed() {
    let phone = Scratch::new();
    let launch = |line: &str| phone.run(Uid::App, &format!("env RISH_APPLICATION_ID=com.termux $PREFIX/bin/{line}"));
    assert!(launch("su -c id").stdout.starts_with(b"No su program"));
    assert_eq!(launch("rish -c id").status.code(), Some(127));
    for launcher in [Launcher::Su, Launcher::Rish, Launcher::Adb] {
        phone.set_launcher(launcher, Consent::Granted);
    }
    assert_eq!(launch("su -c id -u").stdout, b"0\n");
    assert_eq!(launch("adb shell -T 'id -u; id -un'").stdout, b"2000\nshell\n");
    let scrambled = launch("rish -c 'head -c 1000000 /dev/zero'");
    assert_eq!(scrambled.stdout.len() + scrambled.stderr.len(), 1_000_000);
    assert!(!scrambled.stdout.is_empty() && !scrambled.stderr.is_empty());
    phone.set_launcher(Launcher::Su, Consent::Refused);
    assert_eq!(launch("su -c id").status.code(), Some(13));
}

#[test]
fn adb_forwards_a_port() {
    use std::io::Write;

    let phone = Scratch::new();
    phone.set_launcher(Launcher::Adb, Consent::Granted);
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let local = phone.shell(&format!("$PREFIX/bin/adb forward tcp:0 tcp:{}", server.local_addr().unwrap().port()));
    let client = std::net::TcpStream::connect(format!("127.0.0.1:{}", local.trim())).unwrap();
    server.accept().unwrap().0.write_all(b"hello").unwrap();
    assert_eq!(std::io::read_to_string(client).unwrap(), "hello");
}
