//! `cmd appops get`, for the one operation that the phone notes: Termux:API's write to the clipboard.

use super::{Call, Outcome, fail};
use crate::now_ms;

pub(super) fn run(call: &Call, args: &[&str]) -> Outcome {
    match (args, call.state.clipboard_written_ms) {
        (["get", .., "com.termux.api", "WRITE_CLIPBOARD"], Some(at_ms)) => {
            println!("WRITE_CLIPBOARD: allow; time={} ago", duration(now_ms().saturating_sub(at_ms)));
        }
        (["get", ..], _) => println!("No operations."),
        _ => return fail(255, format!("Unknown command: {}", args.first().unwrap_or(&""))),
    }
    Ok(())
}

/// As `TimeUtils.formatDuration`.
fn duration(ms: u64) -> String {
    let fields = [
        (ms / 86_400_000, "d"),
        (ms / 3_600_000 % 24, "h"),
        (ms / 60_000 % 60, "m"),
        (ms / 1000 % 60, "s"),
        (ms % 1000, "ms"),
    ];
    let shown = fields.into_iter().skip_while(|field| field.0 == 0).map(|(count, unit)| format!("{count}{unit}"));
    if ms == 0 { "0".into() } else { format!("+{}", String::from_iter(shown)) }
}
