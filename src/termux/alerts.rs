//! Posting a notification, and speaking. The app reports the success of neither.

use std::time::{Duration, Instant};

use super::request::Request;
use crate::error::{Result, bail};
use crate::exec::Exec;

/// The app waits this long for the speech engine, and then answers as if it had spoken (TextToSpeechAPI.java).
const ENGINE_WAIT: Duration = Duration::from_secs(10);

/// A notification with the same `id` is replaced.
pub async fn notify(exec: &Exec, title: &str, text: &str, id: Option<&str>) -> Result<()> {
    let mut request = Request::new("Notification").text("title", title).body(text);
    if let Some(id) = id {
        // The prefix keeps the owner's own scripts' notifications out of reach.
        request = request.text("id", &format!("android-mcpd:{id}"));
    }
    request.hand_over(exec).await
}

/// Returns when the speech ends. `language` is a tag such as `zh-CN`.
pub async fn speak(exec: &Exec, text: &str, language: Option<&str>) -> Result<()> {
    let parts = language.into_iter().flat_map(|tag| tag.trim().split(['-', '_']));
    // A part of four letters names a script, which the app cannot pass on.
    let extras = ["language", "region"].into_iter().zip(parts.filter(|part| (2..=3).contains(&part.len())));
    let request = extras.fold(Request::new("TextToSpeech"), |request, (name, part)| request.text(name, part));
    let silence = "It may still be speaking; if it never began, check the phone's text-to-speech engine.";
    let began = Instant::now();
    request.body(text).long().if_silent(silence).hand_over(exec).await?;
    if began.elapsed() >= ENGINE_WAIT {
        // Only an engine that starts lists the engines.
        let engines = Request::new("TextToSpeech").text("engine", "LIST_AVAILABLE").deadline(ENGINE_WAIT * 6 / 5);
        if engines.send(exec).await.is_ok_and(|listed| listed.raw().trim().is_empty()) {
            bail!("The speech engine did not start, so nothing was said. Choose one under Settings > Text-to-speech.");
        }
    }
    Ok(())
}
