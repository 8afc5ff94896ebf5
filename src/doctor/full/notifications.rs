//! The row that posts a notification, hears it through the bridge and dismisses it.

use std::time::Instant;

use super::{PATIENCE, Run};
use crate::android::bridge::Act;
use crate::android::notifications;
use crate::error::{Result, bail};

/// It has the form of a one-time code, to show whether this phone hides those from the bridge.
const TEXT: &str = "A test by android-mcpd doctor. Your verification code is 123456";

pub async fn hear(run: &mut Run<'_>) -> Result<String> {
    let (listener, _) = run.driver.bridge().listen().await?;
    if notifications::post(run.exec, TEXT).await.is_err() {
        return Err(run.untried("the shell user cannot post a notification"));
    }
    let began = Instant::now();
    while let Some(left) = PATIENCE.checked_sub(began.elapsed()) {
        let posted = listener.posted(left).await?;
        let Some(heard) = posted.iter().find(|it| it.package == notifications::SHELL && !it.is_blank()) else {
            continue;
        };
        listener.act(heard, Act::Dismiss).await?;
        if heard.text != TEXT {
            bail!("it was heard, but Android hid its one-time code");
        }
        return Ok("a test notification was heard whole".into());
    }
    if notifications::active(run.exec).await?.iter().any(|notification| notification.text == TEXT) {
        bail!("a test notification is in the shade, but the bridge did not hear it");
    }
    Err(run.untried("the phone shows no notification of the shell user's"))
}
