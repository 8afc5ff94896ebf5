//! The difference between two outlines of one window.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::text::shorten;

const HEADING: &str = "Only what changed (whole=true for all):";
/// Of a line that has gone, this many bytes are enough to tell which it was.
const REMINDER: usize = 48;
const NOTHING: &str = "The outline is as last shown.";

/// `None` if the window is another, or the changes come to half of the new outline.
pub fn changes(old: &str, new: &str) -> Option<String> {
    // The sentences that end an outline say what it leaves out, so they are always repeated.
    let is_sentence = |line: &&str| line.starts_with(char::is_uppercase) && line.ends_with('.');
    let old_lines: Vec<&str> = old.lines().filter(|line| !is_sentence(line)).collect();
    let (sentences, new_lines): (Vec<&str>, Vec<&str>) = new.lines().partition(is_sentence);
    if old_lines.first() != new_lines.first() {
        return None;
    }
    let kept = kept_lines(&old_lines, &new_lines);
    // A control that has moved or changed is told once, as it now is.
    let still_there: HashSet<&str> = new_lines.iter().filter_map(|line| ref_of(line)).collect();
    let mut text = String::new();
    let (mut old_from, mut new_from) = (0, 0);
    for (old_to, new_to) in kept.into_iter().chain([(old_lines.len(), new_lines.len())]) {
        let (gone, added) = (&old_lines[old_from..old_to], &new_lines[new_from..new_to]);
        let is_gone = |line: &&str| ref_of(line).is_none_or(|reference| !still_there.contains(reference));
        let left: Vec<&str> = gone.iter().copied().filter(is_gone).collect();
        // The line above says where a change is, unless a control is seen to take another's place.
        let is_placed =
            gone.iter().any(|line| ref_of(line).is_some()) && added.first().is_none_or(|line| is_named(line));
        if !is_placed && left.len() + added.len() > 0 && new_from > 1 {
            text.extend(["\n", new_lines[new_from - 1]]);
        }
        tell_gone(&left, &mut text);
        for line in added {
            text.extend(["\n+ ", line]);
        }
        (old_from, new_from) = (old_to + 1, new_to + 1);
    }
    let told = if text.is_empty() { NOTHING.to_owned() } else { format!("{HEADING}{text}") };
    (text.len() < new.len() / 2).then(|| sentences.iter().fold(told, |told, sentence| told + "\n" + sentence))
}

/// Several controls that went together are named by their refs alone.
fn tell_gone(lines: &[&str], text: &mut String) {
    for run in lines.chunk_by(|a, b| ref_of(a).is_some() && ref_of(b).is_some()) {
        let told = match run {
            [line] => reminder(line.trim_start()),
            _ => run.iter().filter_map(|line| ref_of(line)).collect::<Vec<_>>().join(" "),
        };
        text.extend(["\n- ", &told]);
    }
}

fn reminder(line: &str) -> String {
    let start = shorten(line, REMINDER);
    // Cut only within a first quoted text that has no escapes, so that the quote can be closed.
    let can_cut = line.len() > REMINDER + 8 && start.matches('"').count() == 1 && !start.contains('\\');
    if can_cut { format!("{start}…\"") } else { line.to_owned() }
}

/// Pairs of equal lines, in the order of both outlines: the longest such run among the pairs that are tried.
fn kept_lines(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let mut places: HashMap<&str, VecDeque<usize>> = HashMap::new();
    for (place, line) in old.iter().enumerate() {
        places.entry(line).or_default().push_back(place);
    }
    let pair = |(place, line): (usize, &&str)| Some((places.get_mut(*line)?.pop_front()?, place));
    let pairs: Vec<(usize, usize)> = new.iter().enumerate().filter_map(pair).collect();
    // Patience sorting: `ends[n]` is the pair that ends the best run of n + 1.
    let (mut ends, mut before): (Vec<usize>, Vec<Option<usize>>) = (Vec::new(), Vec::new());
    for (index, &(place, _)) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].0 < place);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let run = std::iter::successors(ends.last().copied(), |&index| before[index]);
    let mut kept: Vec<(usize, usize)> = run.map(|index| pairs[index]).collect();
    kept.reverse();
    kept
}

fn ref_of(line: &str) -> Option<&str> {
    line.split_whitespace().next().filter(|word| word.starts_with('@'))
}

fn is_named(line: &str) -> bool {
    line.contains('"')
}
