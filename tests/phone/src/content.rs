//! `content`.

use std::process::ExitCode;

/// Like the real command, it exits 0 on failure.
pub fn main(args: &[String]) -> ExitCode {
    let uri = args.iter().find_map(|arg| arg.strip_prefix("content://")).unwrap_or_default();
    let authority = uri.split('/').next().unwrap_or_default();
    eprintln!("Error while accessing provider:{authority}");
    eprintln!("java.lang.IllegalStateException: Could not find provider: {authority}");
    ExitCode::SUCCESS
}
