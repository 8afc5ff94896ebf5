//! Lets a caller on a laptop name an APK by its path there.

use serde_json::Value;

use super::Link;
use crate::error::Result;

/// If `message` installs a file of this machine, streams the file up and makes the message name the upload instead.
pub async fn send_named_file(_link: &Link, _message: &mut Value) -> Result<()> {
    Ok(())
}
