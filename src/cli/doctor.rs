//! `android-mcpd doctor`. The checks run in the daemon, whose bridge holds the one UiAutomation connection.

use std::process::ExitCode;

use serde_json::json;

use super::{Setting, daemon, say};
use crate::doctor::Check;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, setting: &Setting) -> Result<ExitCode> {
    let (options, home) = setting.load()?;
    let checks: Vec<Check> = daemon::link(options, home)?.post("/doctor", &json!({})).await?;
    if args.json {
        say(format_args!("{:#}", json!(checks)));
    } else {
        checks.iter().for_each(show);
    }
    Ok(if checks.iter().all(|check| check.ok || !check.essential) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn show(Check { name, ok, essential, ms, detail, fix }: &Check) {
    let verdict = match (ok, essential) {
        (true, _) => "ok",
        (false, false) => "warn",
        (false, true) => "FAIL",
    };
    say(format_args!("{verdict:4} {name:19} {ms:5.0} ms  {detail}"));
    if let Some(fix) = fix {
        say(format_args!("     Fix: {fix}"));
    }
}
