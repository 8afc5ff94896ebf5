//! The clipboard: through the bridge where it runs, and otherwise through Termux:API.

use crate::android::bridge::Clip;
use crate::error::{Result, bail};
use crate::termux::{self, clipboard, clipboard::Written};
use crate::text::quoted;
use crate::tools::Call;

const HOLDS_IT: &str = "The clipboard now holds the text.";

/// The text in quotes, or why there is none.
pub async fn read(call: &Call) -> Result<String> {
    let cause = match clip_by_bridge(call).await {
        Some(Clip::Text(text)) => return Ok(quoted(&text)),
        Some(Clip::Sensitive) => "the app that copied it marked it as sensitive, like a password.",
        Some(Clip::Other) => "the clipboard holds a picture or a file, and no text.",
        Some(Clip::Empty) if is_hidden(call).await => {
            "Android hides the clipboard while the phone is locked. Call again once the owner has unlocked it."
        }
        Some(Clip::Empty) => "the clipboard is empty.",
        None => match clipboard::get(call.exec()).await? {
            Some(text) => return Ok(quoted(&text)),
            None => {
                "the clipboard is empty, or Android hides it because Termux is not in front. Bring Termux to the \
                 front and call again to be sure."
            }
        },
    };
    Ok(format!("Nothing was read: {cause}"))
}

/// Fails if there is surely no route.
pub async fn check_route(call: &Call) -> Result<()> {
    if call.exec().has_shell_rights().await { Ok(()) } else { termux::program(call.exec()).map(drop) }
}

/// Says whether the text was read back.
pub async fn write(call: &Call, text: &str) -> Result<&'static str> {
    if !call.exec().has_shell_rights().await || call.phone.driver.bridge().copy(text).await.is_err() {
        return Ok(match clipboard::set(call.exec(), text).await? {
            Written::Confirmed => HOLDS_IT,
            Written::Unconfirmed => {
                "Handed the text to the clipboard. It could not be read back: Android allows that only while \
                 Termux is in front."
            }
        });
    }
    match call.phone.driver.bridge().clip().await {
        Ok(Clip::Text(found)) if found == text => Ok(HOLDS_IT),
        Ok(Clip::Empty) if is_hidden(call).await => {
            Ok("Handed the text to the clipboard. It could not be read back, since the phone is locked.")
        }
        Ok(Clip::Empty) if text.is_empty() => Ok(HOLDS_IT),
        Ok(_) => bail!("The clipboard does not hold the text after the write. Android dropped it: try again."),
        Err(_) => Ok("Handed the text to the clipboard. It could not be read back."),
    }
}

async fn clip_by_bridge(call: &Call) -> Option<Clip> {
    if call.exec().has_shell_rights().await { call.phone.driver.bridge().clip().await.ok() } else { None }
}

/// A locked phone gives no clip to anybody (ClipboardService.java, `getPrimaryClip`).
async fn is_hidden(call: &Call) -> bool {
    call.phone.driver.bridge().lock_state().await.is_ok_and(|state| state.locked)
}
