//! Asks the owner, on the phone, whether a call may go ahead.

use serde_json::Value;

use crate::error::{Result, bail};
use crate::tools::Call;

/// `Ok` only if the owner said yes. The gate holds all input meanwhile.
pub async fn ask(_call: &Call, tool: &str, _summary: &str, _arguments: &Value) -> Result<()> {
    bail!("{tool} needs the owner's approval, which could not be asked for. Nothing was done.")
}
