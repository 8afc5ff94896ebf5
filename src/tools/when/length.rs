//! Lengths of time.

use jiff::SignedDuration;

use super::words::{Words, pattern};

const LONGEST: f64 = 100.0 * 366.0 * 86_400.0;

/// `90s`, `1h30m`, `half an hour`, `10分钟` and their like. A number with no unit is none.
pub fn length(written: &str) -> Option<SignedDuration> {
    let mut words = Words::new(written)?;
    let mut seconds = words.take(pattern!(r"(?:(\d+)个)?半个?小时|half an hour")).map(|[hours]| {
        // With no number, it is only the half.
        hours.parse().unwrap_or(0.0) * 3600.0 + 1800.0
    });
    let amount = pattern!(concat!(
        r"(\d+(?:\.\d+)?|\ban? ) ?",
        r"((?:w|weeks?|d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)\b|周|天|个?小时|分钟?|秒钟?)"
    ));
    while let Some([number, unit]) = words.take(amount) {
        let unit = match unit.chars().next()? {
            'w' | '周' => 604_800.0,
            'd' | '天' => 86_400.0,
            'h' | '个' | '小' => 3600.0,
            'm' | '分' => 60.0,
            _ => 1.0,
        };
        *seconds.get_or_insert(0.0) += number.parse().unwrap_or(1.0) * unit;
    }
    words.skip(pattern!(r"^pt\b|\b(?:and|for)\b|,"));
    let seconds: f64 = seconds.filter(|seconds| words.is_used_up() && *seconds <= LONGEST)?;
    Some(SignedDuration::from_secs(seconds.round() as i64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_needs_its_unit() {
        for form in ["90m", "1h30m", "1.5 Hours", "an hour and 30 min", "PT1H30M", "一个半小时", "九十分钟", "5400 s"]
        {
            assert_eq!(length(form), Some(SignedDuration::from_mins(90)), "{form}");
        }
        for unclear in ["", "90", "1:30", "1h30", "-5m", "3 months", "3 pm", "3点15分"] {
            assert_eq!(length(unclear), None, "{unclear}");
        }
    }
}
