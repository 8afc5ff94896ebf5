//! The executables: one table from a name to the function that acts as it.

mod adb;
mod am;
mod appops;
pub(crate) mod clock;
mod dumpsys;
mod getprop;
mod input;
mod intent;
mod launchers;
mod logcat;
mod pm;
mod screencap;
mod screenrecord;
mod settings;
mod toybox;
mod uiautomator;
mod wm;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use crate::{Command, Fault, Phone, State, Uid, bridge, cli, content, termux_api};

type Program = fn(&Call, &[&str]) -> Outcome;

const SYSTEM: &[(&str, Program)] = &[
    ("am", am::run),
    ("cmd", cmd),
    ("dumpsys", dumpsys::run),
    ("getprop", getprop::run),
    ("id", toybox::id),
    ("input", input::run),
    ("logcat", logcat::run),
    ("pidof", toybox::pidof),
    ("pm", pm::run),
    ("ps", toybox::ps),
    ("screencap", screencap::run),
    ("screenrecord", screenrecord::run),
    ("settings", settings::run),
    ("uiautomator", uiautomator::run),
    ("wm", wm::run),
];

const TERMUX: &[(&str, Program)] =
    &[("adb", adb::run), ("rish", launchers::rish), ("su", launchers::su), ("termux-am", am::termux)];

pub(crate) fn system_names() -> impl Iterator<Item = &'static str> {
    SYSTEM.iter().map(|program| program.0).chain(["app_process", "content"])
}

/// Acts as the command that `program`, the path by which this process was started, names.
pub fn main(program: &str, args: &[String]) -> ExitCode {
    let name = match Path::new(program).file_name().and_then(|name| name.to_str()).unwrap_or_default() {
        "am" if program.ends_with("/usr/bin/am") => "termux-am",
        name => name,
    };
    let argv = [&[name.to_owned()], args].concat();
    let with_state_of_its_own = |main: fn(&[String]) -> ExitCode| {
        begin(&Phone::current(), Uid::current(), &argv).map_or_else(ExitCode::from, |()| main(args))
    };
    let outcome = match name {
        "simulated-phone" => cli::run(&borrowed(args)).or_else(|error| fail(2, error.to_string())),
        "app_process" => return with_state_of_its_own(bridge::main),
        "content" => return with_state_of_its_own(content::main),
        "termux-api" => return with_state_of_its_own(termux_api::main),
        "adb-relay" => adb::relay(&Phone::current()),
        _ => start(Phone::current(), Uid::current(), &argv),
    };
    outcome.map_or_else(ExitCode::from, |()| ExitCode::SUCCESS)
}

fn borrowed(args: &[String]) -> Vec<&str> {
    args.iter().map(String::as_str).collect()
}

/// Records the command, and ends it if it has a canned answer.
fn begin(phone: &Phone, uid: Uid, argv: &[String]) -> Outcome {
    phone.record("commands", [Command { argv: argv.to_vec(), pid: std::process::id(), uid }]);
    let starts_vm = ["app_process", "uiautomator", "rish"].contains(&&*argv[0]);
    if starts_vm && ["ANDROID_ART_ROOT", "BOOTCLASSPATH"].iter().any(|name| std::env::var_os(name).is_none()) {
        return fail(134, "Aborted");
    }
    phone.give_answer(argv).map_or(Ok(()), |code| fail(code, ""))
}

fn start(phone: Phone, uid: Uid, argv: &[String]) -> Outcome {
    begin(&phone, uid, argv)?;
    let program = SYSTEM.iter().chain(TERMUX).find(|program| program.0 == argv[0]);
    let Some((_, run)) = program else { return fail(127, format!("{} is not a simulated command", argv[0])) };
    run(&Call { state: phone.state(), phone, uid }, &borrowed(&argv[1..]))
}

/// Ends as an uncaught exception ends any Java command: by sending itself SIGKILL.
pub fn die() -> ! {
    std::io::stdout().flush().expect("write to stdout");
    // SAFETY: raise takes no pointer.
    unsafe { libc::raise(libc::SIGKILL) };
    unreachable!("SIGKILL cannot be caught")
}

/// Who runs a command, on which phone, and the state as it was when the command started.
struct Call {
    phone: Phone,
    state: State,
    uid: Uid,
}

impl Call {
    fn is_app(&self) -> bool {
        self.uid == Uid::App
    }

    /// Whether the caller holds one of the permissions that shell has and Termux can be granted.
    fn holds(&self, permission: &str) -> bool {
        !self.is_app() || self.state.termux_grants.contains(&format!("android.permission.{permission}"))
    }

    fn strikes(&self, fault: Fault) -> bool {
        self.phone.strikes(&self.state, fault)
    }
}

type Outcome<T = ()> = Result<T, Failure>;

struct Failure {
    stderr: String,
    code: u8,
}

impl From<Failure> for ExitCode {
    fn from(Failure { stderr, code }: Failure) -> Self {
        if !stderr.is_empty() {
            eprintln!("{stderr}");
        }
        code.into()
    }
}

/// Ends the command with a line on stderr. Many of Android's do so with code 0.
fn fail<T>(code: u8, stderr: impl Into<String>) -> Outcome<T> {
    Err(Failure { stderr: stderr.into(), code })
}

/// How a system service's ShellCommand reports an exception.
fn exception<T>(command: &str, exception: &str) -> Outcome<T> {
    let trace = "\tat android.os.ShellCommand.exec(ShellCommand.java:38)\n\tat android.os.Binder.execTransact(Binder.java:1275)";
    fail(255, format!("\nException occurred while executing '{command}':\njava.lang.{exception}\n{trace}"))
}

/// The argument after an option.
fn value_of<'a>(args: &[&'a str], option: &str) -> Option<&'a str> {
    args.windows(2).find(|pair| pair[0] == option).map(|pair| pair[1])
}

fn write_stdout(bytes: &[u8]) {
    let mut stdout = std::io::stdout();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).expect("write to stdout");
}

fn cmd(call: &Call, args: &[&str]) -> Outcome {
    match args {
        ["window", rest @ ..] => wm::run(call, rest),
        ["input", rest @ ..] if call.state.api >= 31 => input::run(call, rest),
        ["activity", rest @ ..] => am::run(call, rest),
        ["package", rest @ ..] => pm::run(call, rest),
        ["settings", rest @ ..] => settings::run(call, rest),
        ["appops" | "statusbar" | "uimode", ..] if call.is_app() => {
            fail(255, "Security exception: Shell commands are only callable by ADB")
        }
        ["notification", "post", _, text] if !call.is_app() => {
            let (package, text) = ("com.android.shell".into(), (*text).into());
            call.phone.post(crate::termux_api::Notification { package, id: 2020, text, ..Default::default() });
            println!("posting:\n  Notification(channel=shell_cmd)");
            Ok(())
        }
        ["appops", rest @ ..] => appops::run(call, rest),
        ["statusbar", rest @ ..] => wm::status_bar(call, rest),
        ["uimode", rest @ ..] => settings::ui_mode(call, rest),
        [service, ..] => fail(20, format!("cmd: Can't find service: {service}")),
        [] => fail(20, "cmd: No service specified; use -l to list all running services"),
    }
}
