//! The clipboard. From Android 10 on, an app without the focus may write it but reads it as empty.

use super::request::Request;
use crate::error::{Result, bail};
use crate::exec::Exec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    /// The text was read back.
    Confirmed,
    /// The app took the text, and Android hides the clipboard, so the old text may still be there.
    Unconfirmed,
}

/// `None` if the clipboard is empty or hidden: Android does not tell which.
pub async fn get(exec: &Exec) -> Result<Option<String>> {
    let answer = Request::new("Clipboard").send(exec).await?;
    Ok(Some(answer.raw().into_owned()).filter(|text| !text.is_empty()))
}

pub async fn set(exec: &Exec, text: &str) -> Result<Written> {
    Request::new("Clipboard").text("api_version", "2").flag("set", true).body(text).hand_over(exec).await?;
    match get(exec).await {
        Ok(Some(found)) if found == text => Ok(Written::Confirmed),
        Ok(Some(_)) => bail!("The clipboard holds other text after the write. Check that Termux:API may write it."),
        Ok(None) | Err(_) => Ok(Written::Unconfirmed),
    }
}
