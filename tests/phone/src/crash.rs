//! Crashes and ANRs, and the traces that they leave in the log and the drop box.

use serde::{Deserialize, Serialize};

use crate::log::{SYSTEM_PID, local_time};
use crate::{Dialog, LogEntry, Phone};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Crash {
    /// A RuntimeException caused by a NullPointerException in `Cart.total`.
    Java,
    /// A SIGSEGV in `decode_frame` of libcrashy.so.
    Native,
    /// The main thread asleep in `MainActivity.loadEverything`.
    Anr,
}

/// An entry of the drop box.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Report {
    pub at_us: i64,
    pub tag: String,
    pub text: String,
    pub crash: Crash,
    pub package: String,
    pub pid: u32,
}

const BUILD: &str = "simulated/phone/phone:14/SIM1.240101.001/1:user/release-keys";
const LOOPER: &str = "\tat android.os.Handler.handleCallback(Handler.java:958)
\tat android.os.Handler.dispatchMessage(Handler.java:99)
\tat android.os.Looper.loop(Looper.java:294)
\tat android.app.ActivityThread.main(ActivityThread.java:8177)
\tat com.android.internal.os.ZygoteInit.main(ZygoteInit.java:971)";

impl Phone {
    /// Makes an app crash or freeze, starting it first if need be.
    pub fn crash(&self, package: &str, crash: Crash) {
        let (pid, uid) = (self.change(|state| state.start_process(package)), self.uid_of(package));
        let own = |priority, tag, text: &str| LogEntry::new(priority, tag, text).by(uid, pid).in_buffer("crash");
        let system = |priority, tag, text: &str| LogEntry::new(priority, tag, text).in_buffer("system");
        let component = format!("{package}/{}", crate::Screen::main(package).activity());
        let finishing = || system('W', "ActivityTaskManager", &format!("  Force finishing activity {component}"));
        let at_us = finishing().at_us;

        let (kind, body, entries) = match crash {
            Crash::Java => {
                let trace = java_trace(package);
                let text = format!("FATAL EXCEPTION: main\nProcess: {package}, PID: {pid}\n{trace}");
                ("crash", format!("\n{trace}"), vec![own('E', "AndroidRuntime", &text), finishing()])
            }
            Crash::Native => {
                // The kernel keeps the last 15 characters of a process's name.
                let thread = &package[package.len().saturating_sub(15)..];
                let fault = "signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0";
                let signal = own('F', "libc", &format!("Fatal {fault} in tid {pid} ({thread}), pid {pid} ({thread})"));
                let tombstone = tombstone(package, thread, pid, uid, at_us);
                // crash_dump writes it, with the app's uid and a pid of its own.
                let lines = tombstone.lines().map(|line| own('F', "DEBUG", line).by(uid, pid + 19));
                (
                    "native_crash",
                    format!("\n{tombstone}"),
                    [signal].into_iter().chain(lines).chain([finishing()]).collect(),
                )
            }
            Crash::Anr => {
                let reason = format!(
                    "Input dispatching timed out (3a01f2c {component} (server) is not responding. Waited 5001ms for MotionEvent)"
                );
                let load = format!(
                    "Load: 0.5 / 0.4 / 0.3\nCPU usage from 5000ms to 0ms ago:\n  2% {SYSTEM_PID}/system_server: 1% user + 1% kernel"
                );
                let text = format!("ANR in {package} ({component})\nPID: {pid}\nReason: {reason}\n{load}");
                let body =
                    format!("Activity: {component}\nSubject: {reason}\n\n{load}\n\n{}", threads(package, pid, at_us));
                ("anr", body, vec![system('E', "ActivityManager", &text)])
            }
        };
        self.append_log(entries);

        let app = self.packages().get().remove(package).unwrap_or_default();
        let text = format!(
            "Process: {package}\nPID: {pid}\nUID: {uid}\nFlags: 0x20e8bf46\nPackage: {package} v{} ({})\nForeground: Yes\n\
             Build: {BUILD}\n{body}\n",
            app.version_code, app.version_name
        );
        let tag = format!("{}_app_{kind}", if app.system { "system" } else { "data" });
        self.record("dropbox", [Report { at_us, tag, text, crash, package: package.into(), pid }]);

        // Android shows these dialogs on the main display.
        self.on(0).change(|state| {
            if crash == Crash::Anr {
                state.ui.dialog = Some(Dialog::NotResponding { package: package.into() });
            } else {
                state.stop(package);
                state.ui.dialog = state.crash_dialogs.then(|| Dialog::Crashed { package: package.into() });
            }
        });
    }
}

fn java_trace(package: &str) -> String {
    format!(
        "java.lang.RuntimeException: Could not check out
\tat {package}.MainActivity.checkOut(MainActivity.kt:58)
\tat android.view.View.performClick(View.java:7659)
{LOOPER}
Caused by: java.lang.NullPointerException: Attempt to invoke interface method 'int java.util.List.size()' on a null object reference
\tat {package}.Cart.total(Cart.kt:42)
\tat {package}.MainActivity.checkOut(MainActivity.kt:55)
\t... 6 more"
    )
}

fn tombstone(package: &str, thread: &str, pid: u32, uid: u32, at_us: i64) -> String {
    let library = format!("/data/app/{package}-1/lib/arm64/libcrashy.so");
    format!(
        "*** *** *** *** *** *** *** *** *** *** *** *** *** *** *** ***
Build fingerprint: '{BUILD}'
Revision: '0'
ABI: 'arm64'
Timestamp: {}
Cmdline: {package}
pid: {pid}, tid: {pid}, name: {thread}  >>> {package} <<<
uid: {uid}
signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0000000000000000
Cause: null pointer dereference
    x0  0000000000000000  x1  0000007fd1c4a2b8  x2  0000000000000010  x3  0000000000000000
3 total frames
backtrace:
      #00 pc 0000000000000f3c  {library} (decode_frame+28)
      #01 pc 0000000000001084  {library} (Java_MainActivity_decode+52)
      #02 pc 0000000000351e30  /apex/com.android.art/lib64/libart.so (art_quick_generic_jni_trampoline+144)",
        local_time(at_us, "%F %T%.9f%z")
    )
}

fn threads(package: &str, pid: u32, at_us: i64) -> String {
    format!(
        "----- pid {pid} at {} -----
Cmd line: {package}

DALVIK THREADS (1):
\"main\" prio=5 tid=1 Sleeping
  | sysTid={pid} nice=-10 cgrp=top-app sched=0/0
  at java.lang.Thread.sleep(Native method)
  at {package}.MainActivity.loadEverything(MainActivity.kt:77)
  at android.view.View.performClick(View.java:7659)
{}

----- end {pid} -----",
        local_time(at_us, "%F %T%.9f%z"),
        LOOPER.replace('\t', "  ")
    )
}
