//! Searches the contents of files, with ripgrep's crates.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, sinks};

use super::text::{Encoding, Text};
use super::walk::{Entry, Walk};
use crate::blocking::Cancellation;
use crate::error::{Because, Result, bail};

const THREAD_LIMIT: usize = 4;
const PATTERN_LIMIT: usize = 10_000;
/// The longest line that can be searched.
const LINE_LIMIT: usize = 8 << 20;
/// Of a long line, this much is shown on each side of where the match starts.
const CONTEXT: usize = 120;

pub struct Query {
    pub pattern: String,
    pub is_regex: bool,
    pub match_case: bool,
    pub encoding: Encoding,
    /// The search stops once it has this many hits.
    pub limit: usize,
}

pub struct Hit {
    pub path: PathBuf,
    pub line_number: u64,
    pub text: String,
}

pub struct Findings {
    /// The first hits, in the order of the walk.
    pub hits: Vec<Hit>,
    /// How many files and folders could not be read.
    pub unreadable: usize,
    /// The text files that are in another encoding, so that only their ASCII could match.
    pub garbled: Vec<PathBuf>,
}

pub fn search(walk: Walk, query: &Query) -> Result<Findings> {
    if query.pattern.len() > PATTERN_LIMIT {
        bail!("The pattern is longer than {PATTERN_LIMIT} bytes. Shorten it.");
    }
    let cancellation = walk.cancellation();
    let mut matcher = RegexMatcherBuilder::new();
    matcher
        .case_insensitive(!query.match_case)
        .fixed_strings(!query.is_regex)
        .multi_line(true)
        .crlf(true)
        .size_limit(4 << 20);
    let matcher = matcher.build(&query.pattern).because("Bad pattern")?;
    let (walk, found, unreadable) = (Mutex::new((0, walk)), AtomicUsize::new(0), AtomicUsize::new(0));
    // Files are handed out in order and each is finished, so the first hits are the same whatever the threads do.
    let next_file = || {
        let (number, walk) = &mut *walk.lock().unwrap_or_else(PoisonError::into_inner);
        *number += 1;
        let goes_on = |_: &Entry| found.load(Relaxed) < query.limit;
        Some((*number, walk.take_while(goes_on).find(|entry| entry.kind.is_file())?))
    };
    let work = || {
        let (mut searcher, matcher, mut hits) = (searcher(), matcher.clone(), Vec::new());
        while let Some((number, entry)) = next_file() {
            match search_file(&mut searcher, &matcher, &entry, query, cancellation) {
                Ok((in_file, false)) if in_file.is_empty() => {}
                Ok((in_file, is_garbled)) => {
                    found.fetch_add(in_file.len(), Relaxed);
                    hits.push((number, in_file, is_garbled.then_some(entry.path)));
                }
                Err(_) => drop(unreadable.fetch_add(1, Relaxed)),
            }
        }
        hits
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(THREAD_LIMIT);
    let mut by_file: Vec<_> = std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
        work()
            .into_iter()
            .chain(others.into_iter().flat_map(|other| other.join().expect("a search does not panic")))
            .collect()
    });
    by_file.sort_unstable_by_key(|(number, ..)| *number);
    let skipped = walk.into_inner().unwrap_or_else(PoisonError::into_inner).1.skipped;
    let garbled = by_file.iter_mut().filter_map(|(.., garbled)| garbled.take()).collect();
    let hits = by_file.into_iter().flat_map(|(_, hits, _)| hits).take(query.limit).collect();
    Ok(Findings { hits, unreadable: unreadable.into_inner() + skipped, garbled })
}

fn searcher() -> Searcher {
    let mut searcher = SearcherBuilder::new();
    searcher.binary_detection(BinaryDetection::quit(0)).heap_limit(Some(LINE_LIMIT)).bom_sniffing(false);
    searcher.line_terminator(grep_matcher::LineTerminator::crlf()).build()
}

/// The hits, and whether the file is in another encoding.
fn search_file(
    searcher: &mut Searcher,
    matcher: &RegexMatcher,
    entry: &Entry,
    query: &Query,
    cancellation: &Cancellation,
) -> std::io::Result<(Vec<Hit>, bool)> {
    let mut hits = Vec::new();
    let sink = sinks::Bytes(|line_number, line| {
        let start = matcher.find(line).ok().flatten().map_or(0, |found| found.start());
        let shown = &line[start.saturating_sub(CONTEXT)..line.len().min(start + 2 * CONTEXT)];
        let text = String::from_utf8_lossy(shown).trim().trim_matches(char::REPLACEMENT_CHARACTER).to_owned();
        let text = if shown.len() < line.len() { format!("…{text}…") } else { text };
        hits.push(Hit { path: entry.path.clone(), line_number, text });
        Ok(hits.len() < query.limit)
    });
    let mut text = Text::new(entry.open()?, query.encoding, cancellation);
    searcher.search_reader(matcher, &mut text, sink)?;
    Ok((hits, text.is_garbled()))
}
