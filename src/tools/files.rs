//! Reading files under the files root.

mod uploads;

use std::fmt::Write;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;
pub use uploads::{Uploads, source};

use super::{Call, Caller, Content, MEDIA_LIMIT, Phone, Reply, TEXT_LIMIT, Tool, Toolset};
use crate::error::{Because, Result, bail};
use crate::files::{self, Entry, Excerpt, Filter, Query, Range, Root};
use crate::screen::frame;
use crate::text::{quoted, size};

pub const TOOLSET: Toolset = Toolset { name: "files", on_by_default: false, tools };

/// Leaves room for the note on how to go on.
const PAGE_BYTES: usize = TEXT_LIMIT - 1000;

fn tools() -> Vec<Tool> {
    vec![
        Tool::reads(
            "list_files",
            "Lists a folder under the files root, with sizes and dates; or finds files by name, with a glob.",
            list_files,
        ),
        Tool::reads(
            "read_file",
            "Reads a text file under the files root, in ranges if it is long. A PNG or JPEG comes as a picture.",
            read_file,
        ),
        Tool::reads(
            "search_files",
            "Searches the text in files under the files root. Returns path:line: text for each match.",
            search_files,
        ),
        Tool::reads(
            "analyze_code",
            "A source file's line count, imports and definitions with their lines. Use it before reading a long file.",
            analyze_code,
        ),
    ]
}

impl Phone {
    pub fn files_root(&self, caller: &Caller) -> Result<Root> {
        let root = Root::open(&self.options, &self.home, &self.exec.paths)?;
        if caller.restrictions.files_root.as_ref().is_some_and(|asked| asked != root.path()) {
            bail!(
                "The running daemon's files root is {}, so nothing was done. Give that one, or stop the daemon.",
                root.path().display()
            );
        }
        Ok(root)
    }
}

impl Call {
    /// Does blocking work in the files root, off the runtime's thread.
    pub async fn in_root<T: Send + 'static>(&self, work: impl FnOnce(Root) -> Result<T> + Send + 'static) -> Result<T> {
        let (phone, caller) = (self.phone.clone(), self.caller.clone());
        tokio::task::spawn_blocking(move || work(phone.files_root(&caller)?))
            .await
            .because("The file work broke off")?
    }
}

#[derive(Deserialize, JsonSchema)]
struct ListArgs {
    /// A folder; the root if absent
    #[serde(default)]
    path: String,
    /// Such as *.kt or src/**/*.xml; looks in all subfolders
    #[serde(default)]
    glob: String,
    #[serde(default)]
    recursive: bool,
    /// Entries to skip
    #[serde(default)]
    offset: usize,
}

async fn list_files(call: Call, args: ListArgs) -> Result<Reply> {
    let filter = Filter::new(&args.glob)?;
    call.in_root(move |root| {
        let mut walk = root.walk(&args.path, args.recursive || filter.is_some(), filter)?;
        let mut text = String::new();
        for (index, entry) in walk.by_ref().enumerate().skip(args.offset) {
            let line = describe(&entry);
            if text.len() + line.len() > PAGE_BYTES {
                let _ = writeln!(text, "[More: pass offset={index}.]");
                break;
            }
            let _ = writeln!(text, "{line}");
        }
        Ok(listing(text, &format!("Nothing there. The files root is {}.", root.path().display()), walk.skipped))
    })
    .await
}

fn describe(entry: &Entry) -> String {
    let path = shown(&entry.path);
    if entry.kind.is_dir() {
        return format!("{path}/");
    }
    match entry.metadata() {
        Ok(file) if file.is_file() => {
            let changed = file.modified().ok().and_then(|time| jiff::Zoned::try_from(time.into_std()).ok());
            format!(
                "{path}  {}  {}",
                size(file.len()),
                changed.map(|time| time.strftime("%F %R%:z").to_string()).unwrap_or_default()
            )
        }
        _ => format!("{path}  ({})", if entry.kind.is_symlink() { "link" } else { "not a regular file" }),
    }
}

/// Quoted only if it could be misread.
fn shown(path: &Path) -> String {
    let path = path.to_string_lossy();
    let in_quotes = quoted(&path);
    if in_quotes.len() == path.len() + 2 && !path.contains([':', '[']) { path.into_owned() } else { in_quotes }
}

fn listing(lines: String, if_empty: &str, unreadable: usize) -> Reply {
    let mut text = if lines.is_empty() { if_empty } else { lines.trim_end() }.to_owned();
    if unreadable > 0 {
        let _ = write!(text, "\n[{unreadable} files or folders could not be read.]");
    }
    Reply::text(text)
}

#[derive(Deserialize, JsonSchema)]
struct ReadArgs {
    path: String,
    /// From 1
    start_line: Option<u64>,
    #[schemars(range(min = 1))]
    line_count: Option<u64>,
    /// To go on inside a very long line
    #[serde(default)]
    skip_bytes: u64,
}

async fn read_file(call: Call, args: ReadArgs) -> Result<Reply> {
    call.in_root(move |root| {
        let mut file = root.open_file(&args.path)?;
        if let Some(encoded) = files::picture(&mut file)? {
            let picture = frame::for_model(&encoded, MEDIA_LIMIT)?;
            return Ok(Reply::text(format!("A picture of {}.", picture.source)).with(picture.into()));
        }
        let (first_line, line_count) = (args.start_line.unwrap_or(1).max(1), args.line_count.unwrap_or(u64::MAX));
        let range = Range { first_line, line_count, skip_bytes: args.skip_bytes, byte_limit: PAGE_BYTES };
        let Excerpt { text, rest } = files::excerpt(file, &range)?;
        let note = match rest {
            Some((line, 0)) => format!("[More: pass start_line={line}.]"),
            Some((line, skip)) => format!("[More: pass start_line={line} and skip_bytes={skip}.]"),
            None if text.is_empty() => return Ok(Reply::text("[The file is empty.]")),
            None => return Ok(Reply::text(text)),
        };
        Ok(Reply::text(text).with(Content::Text(note)))
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
struct SearchArgs {
    /// A regular expression, unless literal is true
    pattern: String,
    /// A folder or a file; the root if absent
    #[serde(default)]
    path: String,
    /// Only files that match, such as *.kt
    #[serde(default)]
    glob: String,
    #[serde(default)]
    literal: bool,
    #[serde(default)]
    match_case: bool,
    /// 100 if absent
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
}

async fn search_files(call: Call, args: SearchArgs) -> Result<Reply> {
    if args.pattern.is_empty() {
        bail!("The argument pattern is empty. To find files by name, use list_files with a glob.");
    }
    let (filter, limit) = (Filter::new(&args.glob)?, args.limit.unwrap_or(100));
    let query = Query { pattern: args.pattern, is_regex: !args.literal, match_case: args.match_case, limit: limit + 1 };
    let abandoned = CancellationToken::new();
    let _when_dropped = abandoned.clone().drop_guard();
    call.in_root(move |root| {
        let (hits, unreadable) = files::search(root.walk(&args.path, true, filter)?, &query, &abandoned)?;
        let mut text = String::new();
        for (index, hit) in hits.iter().enumerate() {
            if index == limit || text.len() > PAGE_BYTES - 1000 {
                text += "[More matches. Narrow the pattern, path or glob, or raise limit.]";
                break;
            }
            let _ =
                writeln!(text, "{}:{}: {}", shown(&hit.path), hit.line_number, hit.text.replace(char::is_control, " "));
        }
        Ok(listing(text, "No match.", unreadable))
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
struct AnalyzeArgs {
    path: String,
}

async fn analyze_code(call: Call, AnalyzeArgs { path }: AnalyzeArgs) -> Result<Reply> {
    let analysis = call.in_root(move |root| files::analyze(root.open_file(&path)?, &path)).await?;
    let Some(language) = analysis.language else {
        return Ok(Reply::text(format!(
            "{} lines. Its extension is of no language known here; use read_file.",
            analysis.line_count
        )));
    };
    let mut text = format!("{language}, {} lines", analysis.line_count);
    for (heading, found) in [("Imports", analysis.imports), ("Definitions", analysis.definitions)] {
        let _ = write!(text, "\n{heading} ({}):", found.len());
        text.extend(found.iter().map(|(line, what)| format!("\n {line}: {what}")));
    }
    Ok(Reply::text(text))
}
