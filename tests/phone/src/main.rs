//! One executable that acts as whichever Android command it is linked as.

use std::process::ExitCode;

fn main() -> ExitCode {
    // SAFETY: no other thread exists yet. Android's commands die quietly when their reader leaves; Rust's would panic.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    let argv: Vec<String> = std::env::args_os().map(|arg| arg.to_string_lossy().into_owned()).collect();
    simulated_phone::commands::main(&argv[0], &argv[1..])
}
