//! `get_crashes`.

mod messages;

use serde_json::json;
use simulated_phone::ui::{CRASHY, NOTES, SETTINGS};
use simulated_phone::{Answer, Crash, LogEntry};

use crate::support::{Daemon, Rig, assert_has, assert_lacks, corpus};

fn crashes(daemon: &Daemon, app: &str) -> String {
    daemon.ok("get_crashes", json!({ "app_package": app }))
}

#[test]
fn each_kind_comes_newest_first_with_its_cause_and_own_frames_and_repeats_counted() {
    let daemon = Rig::shell().serve(&[]);
    assert_eq!(crashes(&daemon, "Crashy"), "No crash or ANR of com.example.crashy is on record.");
    for crash in [Crash::Java, Crash::Native, Crash::Java, Crash::Anr] {
        daemon.phone.crash(CRASHY, crash);
    }
    daemon.phone.crash(NOTES, Crash::Java);
    let reply = crashes(&daemon, CRASHY);
    let mut rest = &*reply;
    for part in [
        "4 reports of com.example.crashy, 3 distinct",
        "\nANR in com.example.crashy",
        "\n Cause: \"Input dispatching timed out",
        "\n In the app:\n  com.example.crashy.MainActivity.loadEverything(MainActivity.kt:77)\n",
        "\nJava crash in com.example.crashy",
        ", 2 times since ",
        "\n Cause: \"java.lang.NullPointerException: Attempt to invoke",
        "\n In the app:\n  com.example.crashy.Cart.total(Cart.kt:42)\n",
        "thread \"main\", 8 of 8 frames",
        "\n Wrapped in: \"java.lang.RuntimeException: Could not check out\"",
        "\nNative crash in com.example.crashy",
        "(SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0000000000000000; Cause: null pointer dereference\"",
        "\n In the app:\n  #00 pc 00000f3c libcrashy.so (decode_frame+28)\n",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is out of place in:\n{reply}")).1;
    }
    assert_has(&daemon.ok("get_crashes", json!({ "limit": 1 })), "3 more");
    assert_has(
        &daemon.err("get_crashes", json!({ "app_package": "com.example.crash" })),
        "Did you mean com.example.crashy",
    );
}

#[test]
fn since_leaves_out_older_ones() {
    let daemon = Rig::shell().serve(&[]);
    daemon.phone.crash(CRASHY, Crash::Java);
    let moment = jiff::Timestamp::now().to_string();
    daemon.phone.crash(CRASHY, Crash::Anr);
    assert_has(&daemon.ok("get_crashes", json!({ "since": "1h" })), "2 reports since");
    let later = daemon.ok("get_crashes", json!({ "since": moment }));
    assert_has(&later, "1 report since");
    assert_has(&later, "loadEverything");
    assert_lacks(&later, "Java crash");
}

#[test]
fn either_source_is_enough_and_a_missing_one_is_said() {
    let daemon = Rig::shell().serve(&[]);
    daemon.phone.crash(SETTINGS, Crash::Java);
    daemon.phone.answer("logcat", Answer::stdout("").times(1));
    assert_has(&crashes(&daemon, SETTINGS), "Cart.total");
    daemon
        .phone
        .answer("dumpsys dropbox --print", Answer::stdout("*** SERVICE 'dropbox' DUMP TIMEOUT (10s) EXPIRED ***\n\n"));
    let reply = crashes(&daemon, SETTINGS);
    assert_has(&reply, "Cart.total");
    assert_has(&reply, "older ones may be missing");
}

#[test]
fn the_crashes_of_all_apps_show_no_message_without_the_personal_toolset() {
    let daemon = Rig::shell().serve(&["--enable", "personal"]);
    let report =
        |pid| format!("FATAL EXCEPTION: chat-ada\nProcess: a.chat, PID: {pid}\ne.Failed: to ada\n\tat a.chat.B.c(B:1)");
    let logged = |uid, pid| LogEntry::new('E', "AndroidRuntime", &report(pid)).by(uid, pid).in_buffer("crash");
    // The second is in a work profile.
    daemon.phone.append_log([logged(10_300, 5), logged(1_010_300, 6)]);
    daemon.phone.crash(CRASHY, Crash::Anr);
    assert_has(&crashes(&daemon, ""), "e.Failed: to ada");
    let reply = crashes(&daemon.as_guest("guest", "logs"), "");
    assert_has(&reply, "2 reports");
    assert_has(&reply, " Cause: \"e.Failed\"\n In the app: a.chat.B.c(B:1)");
    assert_has(&reply, " Cause: \"Input dispatching timed out\"\n");
    assert_lacks(&reply, "ada");
}

#[test]
fn a_native_crash_that_android_could_not_dump_is_told_and_one_that_it_could_is_told_once() {
    let daemon = Rig::shell().serve(&[]);
    let line =
        |uid: u32, pid: u32, tag: &str, text: &str| format!("1700000000.000000 {uid} {pid} {pid} F {tag}: {text}\n");
    let last_words = |uid, pid| {
        let signal = "Fatal signal 6 (SIGABRT), code -1 (SI_QUEUE) in tid 9 (decoder)";
        line(uid, pid, "libc", &format!("{signal}, pid {pid} (.example.crashy)"))
    };
    let uid = daemon.phone.uid_of(CRASHY);
    let mut log = last_words(uid, 5) + &line(uid, 5, "libc", "crash_dump helper failed to exec, or was killed");
    // Another app, whose name ends alike.
    log += &last_words(uid + 500, 6);
    daemon.phone.answer("logcat", Answer::stdout(log.clone()).times(1));
    let reply = crashes(&daemon, CRASHY);
    assert_has(&reply, "1 report of com.example.crashy.\nNative crash in .example.crashy (pid 5)");
    assert!(reply.ends_with("Cause: \"signal 6 (SIGABRT), code -1 (SI_QUEUE)\""), "{reply}");

    for text in ["*** *** ***", "pid: 5, tid: 9, name: decoder  >>> com.example.crashy <<<", "signal 6 (SIGABRT)"] {
        log += &line(uid, 77, "DEBUG", text);
    }
    daemon.phone.answer("logcat", Answer::stdout(log));
    assert_has(
        &crashes(&daemon, CRASHY),
        "1 report of com.example.crashy.\nNative crash in com.example.crashy (pid 5)",
    );
}

#[test]
fn a_crash_loop_is_counted_up_to_the_limit_and_the_newest_is_kept() {
    let daemon = Rig::shell().serve(&[]);
    let report = |pid| {
        ["FATAL EXCEPTION: main".into(), format!("Process: {NOTES}, PID: {pid}"), format!("e.E: run {pid}")]
            .map(|line| format!("{}.000000 10201 {pid} {pid} E AndroidRuntime: {line}\n", 1_700_000_000 + pid))
            .concat()
    };
    daemon.phone.answer("logcat", Answer::stdout(String::from_iter((1..=1200).map(report))));
    let reply = crashes(&daemon, NOTES);
    for part in ["1000 times", "e.E: run 1200", "Only the newest 1000"] {
        assert_has(&reply, part);
    }
}

#[test]
#[ignore = "needs the real captures"]
fn real_logs_give_their_crashes() {
    let folder = corpus("logcat");
    let daemon = Rig::shell().serve(&["--enable", "personal"]);
    let expected: [(&str, &[&str]); 6] = [
        (
            "threadtime-anr.txt",
            &[
                "1 report.\nANR in name.mlopatkin.shuttle (pid 18535)",
                "-01-13 01:51:43\n Cause: \"Input dispatching timed out (Waiting because no window has focus",
            ],
        ),
        (
            "threadtime-crash-buffer-rn.txt",
            &[
                "1 report.\nJava crash in com.nareshkumarbalamurugan.YuvaUpdate (pid 9096)",
                "Cause: \"android.content.ActivityNotFoundException: Unable to find explicit activity class",
                "In the app:\n  com.nareshkumarbalamurugan.YuvaUpdate.MainActivity.onCreate(MainActivity.kt:19)\n Stack",
                "of 31 frames",
            ],
        ),
        (
            "threadtime-java-crash-launcher.txt",
            &[
                "1 report.\nJava crash in com.android.launcher3 (pid 3660)",
                "Cause: \"java.lang.NullPointerException: Attempt to read from field",
                "In the app:\n  com.android.launcher3.Launcher.onCreate(Launcher.java:575)\n Stack",
            ],
        ),
        (
            "threadtime-java-crash-samsung.txt",
            &[
                "12 reports, 1 distinct, newest first.\nJava crash in ma.projet.restclient (pid 17038)",
                "-12-23 16:44:45, 12 times since",
                "-12-23 16:42:56\n Cause: \"org.xmlpull.v1.XmlPullParserException: Unexpected start tag",
            ],
        ),
        (
            "threadtime-native-crash.txt",
            &[
                "1 report.\nNative crash in /vendor/bin/hw/vendor.qti.hardware.umd-camera-service (pid 1304) at 2026-07-2",
                "signal 6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------; Abort message: 'ubsan: add-overflow",
                "thread \"binder:1304_2\", 8 of 18 frames:\n  #00 pc 0007b940 libc.so (abort+160)\n",
            ],
        ),
        (
            "time-format-java-crash.txt",
            &[
                "2 reports, 1 distinct, newest first.\nJava crash in an unnamed process (pid 13787)",
                "Cause: \"java.lang.IllegalStateException: UiAutomationService",
            ],
        ),
    ];
    for file in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        if name.contains("time") {
            daemon.phone.answer("logcat", Answer::stdout(std::fs::read(file.path()).unwrap()));
            let reply = crashes(&daemon, "");
            let parts =
                expected.iter().find(|(its, _)| *its == name).map_or(&["No crash or ANR"][..], |(_, parts)| parts);
            parts.iter().for_each(|part| assert_has(&reply, part));
        }
    }
}

#[test]
#[ignore = "needs the real captures"]
fn real_drop_boxes_and_traces_give_their_crashes() {
    let folder = corpus("");
    let daemon = Rig::shell().serve(&["--enable", "personal"]);
    let read = |path: &str| std::fs::read(folder.join(path)).unwrap();
    daemon.phone.answer("dumpsys dropbox", Answer::stdout(read("dumpsys/dropbox-list-mtk-a13-excerpt.txt")));
    assert_eq!(crashes(&daemon, ""), "No crash or ANR is on record.");

    // Android files such a trace in the drop box under a heading.
    let traces: [(&str, &str, &[&str]); 5] = [
        (
            "tombstone-samsung-a8",
            "native_crash",
            &[
                "Native crash in com.android.chrome:privileged_process1 (pid 4330)",
                "fault addr 0x0; Cause: null pointer dereference\"\n In the app:\n  #00 pc 0202c2a6 base.apk (offset 0xbca000)\n",
                "thread \"Watchdog\", 1 of 1 frames",
            ],
        ),
        (
            "xcrash-native-pixel-a10",
            "native_crash",
            &[
                "Native crash in xcrash.sample (pid 21829)",
                "(SEGV_MAPERR), fault addr 0x0\"\n In the app:\n  #00 pc 000095b2 libxcrash.so (xc_test_call_4+13)\n",
            ],
        ),
        (
            "xcrash-java-pixel-a10",
            "crash",
            &[
                "Java crash in xcrash.sample (pid 21356)",
                "\"java.lang.RuntimeException: test java exception\"\n In the app:\n  xcrash.sample.MainActivity.testJavaCrashIn",
                "8 of 15 frames:\n  xcrash.XCrash.testJavaCrash(XCrash.java:847)",
            ],
        ),
        (
            "xcrash-anr-pixel-a10",
            "anr",
            &[
                "ANR in xcrash.sample (pid 21533)",
                "In the app:\n  xcrash.sample.MainActivity.testAnrInput_onClick(MainActivity.java:84)\n",
                "8 of 17 frames:\n  java.lang.Thread.sleep(Native method)",
            ],
        ),
        (
            "backtrace-dump-samsung-a8",
            "anr",
            &["ANR in com.android.bluetooth (pid 9611)", "frames:\n  #00 pc 00049f8c libc.so (__epoll_pwait+20)"],
        ),
    ];
    for (name, kind, parts) in traces {
        let heading = format!("{}\n2019-10-12 03:23:25 data_app_{kind} (compressed text, 1 bytes)\n", "=".repeat(40));
        daemon
            .phone
            .answer("dumpsys dropbox", Answer::stdout([heading.into(), read(&format!("logcat/{name}.txt"))].concat()));
        let reply = crashes(&daemon, "");
        parts.iter().for_each(|part| assert_has(&reply, part));
    }

    daemon.phone.answer("dumpsys dropbox", Answer::stdout(read("dumpsys/dropbox-print-samsung-a16.txt")));
    let filed = crashes(&daemon, "ma.projet.restclient");
    assert_has(&filed, "8 reports of ma.projet.restclient, 1 distinct");
    assert_has(&filed, "Cause: \"org.xmlpull.v1.XmlPullParserException: Unexpected start tag");
    // The same phone's log has twelve, and two of them are among those eight.
    daemon.phone.answer("logcat", Answer::stdout(read("logcat/threadtime-java-crash-samsung.txt")));
    assert_has(&crashes(&daemon, "ma.projet.restclient"), "18 reports of ma.projet.restclient, 1 distinct");
}
