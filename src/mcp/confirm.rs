//! Asks the owner, on the phone, whether a call may go ahead.

use std::time::Duration;

use serde_json::Value;

use crate::error::{Result, bail};
use crate::termux::dialog::{self, Question};
use crate::text::{one_line, quoted, shorten, size};
use crate::tools::{Call, Verdict};

/// The most that is shown of one argument. The whole request must stay under termux-api's 64 KiB.
const LINE_LIMIT: usize = 5000;

/// `Ok` only if the owner said yes, which allows each effect that awaited them. The gate holds all input meanwhile.
pub async fn ask(call: &Call, tool: &str, summary: &str, arguments: &Value) -> Result<()> {
    let others = call
        .effects
        .lock()
        .uses
        .iter()
        .filter(|known| !known.what.is_empty())
        .fold(String::new(), |text, known| format!("{text}, and so {} ({})", known.what, known.name));
    let summary = &format!("{summary}{others}");
    let (title, text) = (format!("Allow {tool}?"), describe(&call.caller.grant.name, summary, arguments));
    let patience = Duration::from_secs(call.phone.options.confirm_seconds);
    match dialog::ask(call.exec(), Question::YesOrNo { title: &title, text: &text }, patience, call.deadline).await {
        Ok(Some(answer)) if answer == "yes" => {
            let uses = &mut call.effects.lock().uses;
            let awaiting = uses.iter_mut().filter(|known| known.verdict == Verdict::AwaitsOwner);
            awaiting.for_each(|known| known.verdict = Verdict::Allowed);
            Ok(())
        }
        Ok(_) => bail!("The owner refused {tool}, so nothing was done. Do not try it again unless they ask."),
        Err(error) => bail!("Nothing was done, since {tool} needs the owner's approval on the phone. {error}"),
    }
}

fn describe(who: &str, summary: &str, arguments: &Value) -> String {
    let argument = |(name, value): (&String, &Value)| {
        format!("{name}: {}", value.as_str().map_or_else(|| value.to_string(), quoted))
    };
    let lines: Vec<String> = std::iter::once(format!("The agent with the token {} would {summary}.", quoted(who)))
        .chain(arguments.as_object().into_iter().flatten().map(argument))
        .map(|line| one_line(&line))
        .collect();
    let shown: Vec<&str> = lines.iter().map(|line| shorten(line, LINE_LIMIT)).collect();
    // The warning goes first, so that a long argument cannot push it off the dialog.
    let warning = match lines.iter().map(|line| line.len().saturating_sub(LINE_LIMIT)).max() {
        None | Some(0) => String::new(),
        Some(hidden) => {
            format!("WARNING: this is too long to show. At least {} of it is left out.\n\n", size(hidden as u64))
        }
    };
    warning + &shown.join("\n\n")
}
