//! Questions on the phone's screen.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;

use super::request::Request;
use crate::error::{Kind, Result, bail};
use crate::exec::Exec;

/// Android's `BUTTON_NEGATIVE`.
const CANCELLED: i32 = -2;

pub enum Question<'a> {
    /// The text scrolls, so it may be long.
    YesOrNo {
        title: &'a str,
        text: &'a str,
    },
    Text(&'a str),
    /// The question is the dialog's title, of which two lines show.
    Choice(&'a str, &'a [String]),
}

#[derive(Deserialize)]
struct Closed {
    code: i32,
    text: String,
}

/// What the owner answered (`yes` or `no` to that kind of question), or `None` if they dismissed it.
pub async fn ask(exec: &Exec, question: Question<'_>, patience: Duration, end: Instant) -> Result<Option<String>> {
    // Giving up a second before the call ends leaves time to say why.
    let patience = patience.min(end.saturating_duration_since(Instant::now() + Duration::from_secs(1)));
    let dialog = |widget, title| Request::new("Dialog").text("input_method", widget).text("input_title", title);
    let request = match question {
        Question::YesOrNo { title, text } => dialog("confirm", title).text("input_hint", text),
        Question::Text(question) => dialog("text", question).text("input_hint", question).flag("multiple_lines", true),
        Question::Choice(question, choices) => {
            // The space keeps a final backslash from escaping the comma. The app trims it.
            let escaped: Vec<_> = choices.iter().map(|choice| choice.replace(',', "\\,")).collect();
            dialog("radio", question).text("input_values", &escaped.join(" ,"))
        }
    };
    match request.deadline(patience).json::<Closed>(exec).await {
        Ok(Closed { code, text }) => Ok((code != CANCELLED && !text.is_empty()).then_some(text)),
        Err(error) if error.kind() == Kind::TimedOut => bail!(
            "The owner gave no answer in {} s. If no dialog appeared, Android blocked it: \
             allow \"Display over other apps\" for Termux and Termux:API.",
            patience.as_secs()
        ),
        Err(error) => Err(error),
    }
}
