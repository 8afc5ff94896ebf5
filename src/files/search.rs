//! Searches the contents of files, with ripgrep's crates.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, sinks};
use tokio_util::sync::CancellationToken;

use super::walk::{Entry, Walk};
use crate::error::{Because, Result};

const THREAD_LIMIT: usize = 4;
/// The longest line that can be searched.
const LINE_LIMIT: usize = 8 << 20;
/// Of a long line, this much is shown on each side of where the match starts.
const CONTEXT: usize = 120;

pub struct Query {
    pub pattern: String,
    pub is_regex: bool,
    pub match_case: bool,
    /// The search stops once it has this many hits.
    pub limit: usize,
}

pub struct Hit {
    pub path: PathBuf,
    pub line_number: u64,
    pub text: String,
}

/// The first hits in the order of the walk, and how many files and folders could not be read.
pub fn search(walk: Walk, query: &Query, abandoned: &CancellationToken) -> Result<(Vec<Hit>, usize)> {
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
        let goes_on = |_: &Entry| found.load(Relaxed) < query.limit && !abandoned.is_cancelled();
        Some((*number, walk.take_while(goes_on).find(|entry| entry.kind.is_file())?))
    };
    let work = || {
        let (mut searcher, matcher, mut hits) = (searcher(), matcher.clone(), Vec::new());
        while let Some((number, entry)) = next_file() {
            match search_file(&mut searcher, &matcher, &entry, query.limit) {
                Ok(in_file) if in_file.is_empty() => {}
                Ok(in_file) => {
                    found.fetch_add(in_file.len(), Relaxed);
                    hits.push((number, in_file));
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
    by_file.sort_unstable_by_key(|(number, _)| *number);
    let skipped = walk.into_inner().unwrap_or_else(PoisonError::into_inner).1.skipped;
    Ok((by_file.into_iter().flat_map(|(_, hits)| hits).take(query.limit).collect(), unreadable.into_inner() + skipped))
}

fn searcher() -> Searcher {
    let mut searcher = SearcherBuilder::new();
    searcher.binary_detection(BinaryDetection::quit(0)).heap_limit(Some(LINE_LIMIT));
    searcher.line_terminator(grep_matcher::LineTerminator::crlf()).build()
}

fn search_file(
    searcher: &mut Searcher,
    matcher: &RegexMatcher,
    entry: &Entry,
    limit: usize,
) -> std::io::Result<Vec<Hit>> {
    let mut hits = Vec::new();
    let sink = sinks::Bytes(|line_number, line| {
        let start = matcher.find(line).ok().flatten().map_or(0, |found| found.start());
        let shown = &line[start.saturating_sub(CONTEXT)..line.len().min(start + 2 * CONTEXT)];
        let text = String::from_utf8_lossy(shown).trim().trim_matches(char::REPLACEMENT_CHARACTER).to_owned();
        let text = if shown.len() < line.len() { format!("…{text}…") } else { text };
        hits.push(Hit { path: entry.path.clone(), line_number, text });
        Ok(hits.len() < limit)
    });
    searcher.search_file(matcher, &entry.open()?, sink)?;
    Ok(hits)
}
