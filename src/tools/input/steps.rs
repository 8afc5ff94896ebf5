//! Several calls in one. Each passes the gate as if it had come alone.

use std::fmt::Write;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{Because, Result, bail};
use crate::tools::{Call, Content, Plan, Reply};

const MOST_STEPS: usize = 20;
/// Kept back from the steps' time, so that the reply can always say which were done.
const TIME_TO_REPLY: Duration = Duration::from_secs(1);
/// Their replies are one line and then the screen, which only the last step's needs.
const END_WITH_SCREEN: [&str; 7] =
    ["tap_screen", "swipe_screen", "send_text", "perform_system_action", "wait_for", "launch_app", "stop_app"];

#[derive(Deserialize, JsonSchema)]
pub struct Steps {
    steps: Vec<Step>,
}

#[derive(Deserialize, JsonSchema)]
struct Step {
    tool: String,
    /// JSON, e.g. {"text":"OK"}
    // Text, because some clients refuse a schema that has an object with no properties.
    #[schemars(extend("x-json" = true))]
    arguments: Option<String>,
}

/// Every step is checked before the first is run, so a typo in the last does not leave a task half done.
pub async fn run_steps(call: Call, Steps { steps }: Steps) -> Result<Plan> {
    if !(1..=MOST_STEPS).contains(&steps.len()) {
        bail!("Give 1 to {MOST_STEPS} steps, not {}. Nothing was done.", steps.len());
    }
    let check =
        |(index, step): (usize, Step)| step.check(&call).because(format_args!("Nothing was done. Step {}", index + 1));
    let steps = steps.into_iter().enumerate().map(check).collect::<Result<Vec<_>>>()?;
    let listed: Vec<_> = steps.iter().map(|(tool, arguments)| format!("{tool} {arguments}")).collect();
    let call = Call { deadline: call.deadline - TIME_TO_REPLY, ..call };
    Ok(Plan::new(format!("run {}", listed.join(", then ")), async move { Ok(run(&call, steps).await) }))
}

impl Step {
    fn check(self, call: &Call) -> Result<(&'static str, Value)> {
        let arguments = match self.arguments.as_deref().map(str::trim) {
            None | Some("") => json!({}),
            Some(text) => serde_json::from_str(text).because("arguments is not JSON")?,
        };
        match call.steps.check(call, &self.tool, arguments.clone())? {
            "run_steps" => bail!("run_steps cannot hold itself. List its steps here."),
            tool => Ok((tool, arguments)),
        }
    }
}

async fn run(call: &Call, steps: Vec<(&'static str, Value)>) -> Reply {
    let total = steps.len();
    let (mut lines, mut media, mut stopped_at) = (String::new(), Vec::new(), None);
    for (number, (tool, arguments)) in (1..).zip(steps) {
        let reply = call.steps.run(call, tool, arguments).await;
        let is_whole = reply.failed || number == total || !END_WITH_SCREEN.contains(&tool);
        let _ = write!(lines, "\n{number}. {tool}:");
        for content in reply.content {
            match content {
                Content::Text(text) => {
                    lines.extend([" ", if is_whole { &text } else { text.lines().next().unwrap_or_default() }]);
                }
                picture if is_whole => media.push(picture),
                _ => {}
            }
        }
        (call.progress)(number as u64, total as u64);
        if reply.failed {
            stopped_at = Some(number);
            break;
        }
    }
    let head = match stopped_at {
        None => format!("Steps done: {total} of {total}."),
        Some(number) => {
            format!("Steps done: {} of {total}. Step {number} failed, and none after it was run.", number - 1)
        }
    };
    Reply { content: [Content::Text(head + &lines)].into_iter().chain(media).collect(), failed: stopped_at.is_some() }
}
