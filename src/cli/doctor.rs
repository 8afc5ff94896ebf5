//! `android-mcpd doctor`.

use std::process::ExitCode;

use super::Setting;
use crate::error::{Result, bail};

#[derive(clap::Args)]
pub struct Args {}

pub async fn run(_: Args, _: &Setting) -> Result<ExitCode> {
    bail!("doctor is not built yet.")
}
