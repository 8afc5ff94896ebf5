//! `logcat`.

use std::io::{BufWriter, Write};

use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned};

use super::{Call, Outcome, fail};
use crate::LogEntry;

const PRIORITIES: &str = "VDIWEFS";
const FORMATS: [&str; 7] = ["threadtime", "time", "brief", "tag", "raw", "process", "long"];
const MODIFIERS: [&str; 7] = ["epoch", "year", "UTC", "zone", "usec", "uid", "printable"];

#[derive(Default)]
struct Query<'a> {
    buffers: Vec<&'a str>,
    style: Vec<&'a str>,
    /// Each tag, or `*`, with the least priority that passes.
    filters: Vec<(&'a str, usize)>,
    uids: Vec<u32>,
    pid: Option<u32>,
    since_us: i64,
    last: Option<usize>,
    dump: bool,
    clear: bool,
}

pub(super) fn run(call: &Call, args: &[&str]) -> Outcome {
    let query = Query::parse(args, call.state.api)?;
    if query.clear {
        call.phone.write("log.jsonl", b"");
        return Ok(());
    }
    // From Android 13 READ_LOGS also takes a consent that a background app cannot get.
    let reads_all = !call.is_app() || (call.holds("READ_LOGS") && call.state.api < 33);
    // logd keeps lines in the order of their arrival, whatever their times.
    let readable = || {
        let mut entries: Vec<LogEntry> = call.phone.journal("log");
        entries.retain(|entry| (reads_all || entry.uid == call.uid.number()) && query.selects(entry));
        entries
    };
    // logd takes the last N, and only then does logcat filter by tag and priority.
    let mut seen = query.last.map_or(0, |last| readable().len().saturating_sub(last));
    let (zone, mut begun) = (if query.has("UTC") { TimeZone::UTC } else { TimeZone::system() }, Vec::new());
    call.phone.wait_until(|| {
        let (entries, mut out) = (readable(), BufWriter::new(std::io::stdout().lock()));
        for entry in entries.iter().skip(seen).filter(|entry| query.passes(entry)) {
            if query.buffers != [&entry.buffer] && !begun.contains(&entry.buffer) {
                begun.push(entry.buffer.clone());
                writeln!(out, "--------- beginning of {}", entry.buffer).expect("write to stdout");
            }
            out.write_all(query.format(entry, &zone).as_bytes()).expect("write to stdout");
        }
        seen = entries.len();
        query.dump
    });
    Ok(())
}

impl<'a> Query<'a> {
    fn parse(args: &[&'a str], api: u32) -> Outcome<Self> {
        let (mut query, mut args) = (Self::default(), args.iter().copied());
        while let Some(arg) = args.next() {
            let (option, attached) = arg.split_once('=').map_or((arg, None), |(option, value)| (option, Some(value)));
            let mut value = || attached.or_else(|| args.next()).unwrap_or_default();
            let invalid = || super::Failure { stderr: format!("logcat: invalid argument to {option}"), code: 1 };
            match option {
                "-d" => query.dump = true,
                "-c" | "--clear" => query.clear = true,
                "-s" => query.filters.push(("*", PRIORITIES.len() - 1)),
                "-b" | "--buffer" => query.buffers.extend(value().split(',')),
                "-v" | "--format" => query.style.extend(value().split(',')),
                "--pid" => query.pid = Some(value().parse().map_err(|_| invalid())?),
                "--uid" if api >= 31 => {
                    query.uids = value().split(',').map(str::parse).collect::<Result<_, _>>().map_err(|_| invalid())?;
                }
                "-t" | "-T" => {
                    let start = value();
                    query.dump |= option == "-t";
                    query.last = start.parse().ok();
                    query.since_us = if query.last.is_some() { 0 } else { parse_time(start).ok_or_else(invalid)? };
                }
                _ if option.starts_with('-') => return fail(1, format!("logcat: Unrecognized Option {option}")),
                _ => {
                    let (tag, letter) = arg.split_once(':').unwrap_or((arg, "V"));
                    query.filters.push((tag, PRIORITIES.find(&letter.to_uppercase()).ok_or_else(invalid)?));
                }
            }
        }
        if let Some(unknown) = query.style.iter().find(|word| !FORMATS.contains(word) && !MODIFIERS.contains(word)) {
            return fail(1, format!("logcat: Invalid parameter '{unknown}' to -v."));
        }
        if query.buffers.is_empty() || query.buffers.contains(&"default") {
            query.buffers.extend(["main", "system", "crash"]);
        }
        Ok(query)
    }

    fn has(&self, modifier: &str) -> bool {
        self.style.contains(&modifier)
    }

    fn selects(&self, entry: &LogEntry) -> bool {
        self.buffers.iter().any(|buffer| *buffer == "all" || *buffer == entry.buffer)
            && self.pid.is_none_or(|pid| pid == entry.pid)
            && (self.uids.is_empty() || self.uids.contains(&entry.uid))
            && entry.at_us >= self.since_us
    }

    fn passes(&self, entry: &LogEntry) -> bool {
        let rule = |tag: &str| self.filters.iter().rfind(|filter| filter.0 == tag).map(|filter| filter.1);
        PRIORITIES.find(entry.priority) >= rule(&entry.tag).or(rule("*"))
    }

    fn format(&self, entry: &LogEntry, zone: &TimeZone) -> String {
        let LogEntry { pid, priority, tag, message, .. } = entry;
        let moment = Timestamp::from_microsecond(entry.at_us).expect("a time within range").to_zoned(zone.clone());
        let mut time = match (self.has("epoch"), self.has("year")) {
            (true, _) => format!("{:19}", moment.timestamp().as_second()),
            (false, year) => moment.strftime(if year { "%F %T" } else { "%m-%d %T" }).to_string(),
        };
        time += &moment.strftime(if self.has("usec") { "%.6f" } else { "%.3f" }).to_string();
        if (self.has("UTC") || self.has("zone")) && !self.has("epoch") {
            time += &moment.strftime(" %z").to_string();
        }
        // A user's name stands for its number where it fits in five columns.
        let uid = match entry.uid {
            _ if !self.has("uid") => String::new(),
            0 => " root:".into(),
            2000 => "shell:".into(),
            uid @ 10_000..=10_009 => format!("u0_a{}:", uid - 10_000),
            uid => format!("{uid:5}:"),
        };
        let prefix = match self.style.iter().rfind(|word| FORMATS.contains(word)).copied().unwrap_or("threadtime") {
            "long" => return format!("[ {time} {uid}{pid:5}:{pid:5} {priority}/{tag:8} ]\n{message}\n\n"),
            "threadtime" => format!("{time} {}{pid:5} {pid:5} {priority} {tag:8}: ", uid.replace(':', " ")),
            "time" => format!("{time} {priority}/{tag:8}({uid}{pid:5}): "),
            "brief" => format!("{priority}/{tag:8}({uid}{pid:5}): "),
            "tag" => format!("{priority}/{tag:8}: "),
            "process" => format!("{priority}({uid}{pid:5}) "),
            _ => String::new(),
        };
        message.trim_end_matches('\n').split('\n').map(|line| format!("{prefix}{line}\n")).collect()
    }
}

/// Seconds since the epoch with a fraction, or a local time with or without its year.
fn parse_time(text: &str) -> Option<i64> {
    if let Some((seconds, fraction)) = text.split_once('.').filter(|_| !text.contains(':')) {
        return format!("{seconds}{fraction:0<6.6}").parse().ok();
    }
    let read = |text: &str| jiff::civil::DateTime::strptime("%F %T%.f", text).ok();
    let local = read(&format!("{}-{text}", Zoned::now().year())).or_else(|| read(text))?;
    Some(local.to_zoned(TimeZone::system()).ok()?.timestamp().as_microsecond())
}
