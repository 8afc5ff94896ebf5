//! The calls as the owner reads them: the audit log, with details of the newest that are never written down.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::Catalogue;
use crate::state::Home;
use crate::state::audit::{self, Outcome, Record};
use crate::state::grant::Role;
use crate::state::secrets::random_id;
use crate::text::fold;
use crate::tools::Effect;

/// Reads are counted apart, so that no number of them displaces an action.
const DETAILS_KEPT: usize = 1000;
const ROWS_PER_PAGE: usize = 50;
const READS_LISTED: usize = 20;

/// It may quote typed text, a message or the screen.
#[derive(Serialize)]
pub struct Details {
    pub role: Role,
    /// The plan, to follow "would".
    pub summary: Option<String>,
    /// What the arguments name, for a call that came to no plan.
    pub target: Option<String>,
    /// What the caller was told of a refusal or failure.
    pub message: Option<String>,
}

pub struct Timeline {
    /// Tells this daemon's revisions from those of the one before.
    id: String,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    count: u64,
    reads: VecDeque<(Record, Arc<Details>)>,
    others: VecDeque<(Record, Arc<Details>)>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    only: Only,
    search: String,
    /// Packages, joined by commas, whose calls count as found by the search.
    apps: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Only {
    #[default]
    All,
    Actions,
    Problems,
}

#[derive(Serialize)]
pub struct Page {
    calls: Vec<Row>,
    has_older: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Row {
    Call(Listed),
    /// A run of reads that went well. `since` is the time of the oldest.
    Reads {
        reads: usize,
        since: String,
        newest: Vec<Listed>,
    },
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    record: Record,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<Arc<Details>>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { id: random_id(), kept: Mutex::default() }
    }
}

impl Timeline {
    pub fn add(&self, home: &Home, record: Record, details: Details, is_read: bool) {
        let mut kept = self.kept();
        audit::write(home, &record);
        kept.count += 1;
        let list = if is_read { &mut kept.reads } else { &mut kept.others };
        if list.len() == DETAILS_KEPT {
            list.pop_front();
        }
        list.push_back((record, Arc::new(details)));
    }

    /// Changes with each call.
    pub fn revision(&self) -> String {
        format!("{}-{}", self.id, self.kept().count)
    }

    /// Newest first, from page 0. It reads the log, so it blocks.
    pub fn page(&self, home: &Home, catalogue: &Catalogue, filter: &Filter, number: usize, with_details: bool) -> Page {
        // Two calls in one millisecond can have equal records. Each takes its own details, newest first.
        let mut details: HashMap<Record, Vec<Arc<Details>>> = HashMap::new();
        if with_details {
            let kept = self.kept();
            for (record, its) in kept.reads.iter().chain(&kept.others) {
                details.entry(record.clone()).or_default().push(its.clone());
            }
        }
        let (search, first) = (fold(filter.search.trim()), number.saturating_mul(ROWS_PER_PAGE));
        let (mut rows, mut has_older) = (Vec::new(), false);
        for record in audit::newest_first(home) {
            let is_read = is_read(catalogue, &record.tool);
            let call = Listed { details: details.get_mut(&record).and_then(Vec::pop), record };
            if !filter.admits(&call, is_read, &search) {
                continue;
            }
            let (folds, time) =
                (is_read && call.record.outcome == Outcome::Done && search.is_empty(), &call.record.time);
            if let Some(Row::Reads { reads, since, newest }) = rows.last_mut().filter(|_| folds) {
                *reads += 1;
                since.clone_from(time);
                newest.extend((*reads <= READS_LISTED).then_some(call));
            } else if rows.len() == first.saturating_add(ROWS_PER_PAGE) {
                has_older = true;
                break;
            } else if folds {
                rows.push(Row::Reads { reads: 1, since: time.clone(), newest: vec![call] });
            } else {
                rows.push(Row::Call(call));
            }
        }
        Page { calls: rows.into_iter().skip(first).collect(), has_older }
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A toolset's name in the log stands for what its tools read.
fn is_read(catalogue: &Catalogue, name: &str) -> bool {
    match catalogue.named(name) {
        Some(entry) => entry.tool.effect == Effect::Reads,
        None => catalogue.entries().iter().any(|entry| entry.toolset.name == name),
    }
}

impl Filter {
    fn admits(&self, Listed { record, details }: &Listed, is_read: bool, folded_search: &str) -> bool {
        let is_of_the_kind = match self.only {
            Only::All => true,
            Only::Actions => !is_read,
            Only::Problems => !matches!(record.outcome, Outcome::Done | Outcome::DryRun),
        };
        let is_found = || {
            let words = record.tool.replace('_', " ");
            let told = details.iter().flat_map(|details| [&details.summary, &details.target, &details.message]);
            let mut texts = [&record.who, &record.tool, &words].into_iter().chain(told.chain([&record.app]).flatten());
            self.apps.split(',').any(|app| record.app.as_deref() == Some(app))
                || texts.any(|text| fold(text).contains(folded_search))
        };
        is_of_the_kind && (folded_search.is_empty() || is_found())
    }
}
