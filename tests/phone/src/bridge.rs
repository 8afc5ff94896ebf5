//! `app_process`.

use std::process::ExitCode;

pub fn main(args: &[String]) -> ExitCode {
    // The first operand is a folder and the second the class.
    let class = args.iter().filter(|arg| !arg.starts_with('-')).nth(1).map_or("", String::as_str);
    eprintln!("ERROR: could not find class '{class}'");
    std::process::abort()
}
