//! `android-mcpd worker`.

use std::process::ExitCode;

use super::Setting;
use crate::error::{Result, bail};

#[derive(clap::Args)]
pub struct Args {}

pub async fn run(_: Args, _: &Setting) -> Result<ExitCode> {
    bail!("worker is not built yet.")
}
