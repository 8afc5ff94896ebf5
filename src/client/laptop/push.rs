//! Runs the daemon as the shell user, on a phone with no Termux.

use std::path::Path;

use super::adb::Device;
use crate::error::{Because, Result, bail};
use crate::state::secrets::sha256_hex;

const SCRIPT: &str = include_str!("push.sh");

/// Gives the owner's token of the new daemon.
pub async fn start(device: &Device, binary: &Path, port: u16, options: &[String]) -> Result<String> {
    let bytes = std::fs::read(binary).because(format_args!("Cannot read {}", binary.display()))?;
    if bytes.is_empty() {
        bail!("{} is empty. Build the binary with scripts/build-android.", binary.display());
    }
    let (hash, port) = (sha256_hex(&bytes), port.to_string());
    let arguments = [&hash, "--port", &port].into_iter().chain(options.iter().map(String::as_str));
    let arguments = shlex::try_join(arguments).because("The daemon's options")?;
    let printed = device
        .shell(&format!("set -- {arguments}\n{SCRIPT}"), &bytes)
        .await
        .because("The pushed daemon did not start")?;
    Ok(printed.lines().next_back().unwrap_or_default().to_owned())
}
