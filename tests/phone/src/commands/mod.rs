//! The executables: one table from a name to the function that acts as it.

mod dumpsys;
mod getprop;
mod input;
mod screencap;
mod toybox;
mod uiautomator;
mod wm;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use crate::{Command, Fault, Phone, State, Uid, bridge, content, termux_api};

type Program = fn(&Call, &[&str]) -> Outcome;

const SYSTEM: &[(&str, Program)] = &[
    ("cmd", cmd),
    ("dumpsys", dumpsys::run),
    ("getprop", getprop::run),
    ("id", toybox::id),
    ("input", input::run),
    ("pidof", toybox::pidof),
    ("ps", toybox::ps),
    ("screencap", screencap::run),
    ("uiautomator", uiautomator::run),
    ("wm", wm::run),
];

pub(crate) fn system_names() -> impl Iterator<Item = &'static str> {
    SYSTEM.iter().map(|program| program.0).chain(["app_process", "content"])
}

/// Acts as the command that `program`, the path by which this process was started, names.
pub fn main(program: &str, args: &[String]) -> ExitCode {
    let name = Path::new(program).file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let (phone, uid) = (Phone::current(), Uid::current());
    let argv = [&[name.to_owned()], args].concat();
    phone.record("commands", [Command { argv: argv.clone(), pid: std::process::id(), uid }]);
    if let Some(code) = phone.give_answer(&argv) {
        return code;
    }
    let run = match name {
        "app_process" => return bridge::main(args),
        "content" => return content::main(args),
        "termux-api" => return termux_api::main(args),
        _ => SYSTEM.iter().find(|program| program.0 == name).expect("a simulated command has this name").1,
    };
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    match run(&Call { state: phone.state(), phone, uid }, &args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure { stderr, code }) => {
            if !stderr.is_empty() {
                eprintln!("{stderr}");
            }
            code.into()
        }
    }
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
        ["statusbar", rest @ ..] => wm::status_bar(call, rest),
        [service, ..] => fail(20, format!("cmd: Can't find service: {service}")),
        [] => fail(20, "cmd: No service specified; use -l to list all running services"),
    }
}
