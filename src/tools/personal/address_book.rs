//! The contacts, from whichever source tells most.

use std::collections::HashSet;

use super::page::party;
use crate::android::contacts::{self, Entry};
use crate::error::Result;
use crate::exec::Exec;
use crate::termux::{self, number};
use crate::text::fold;

/// With shell rights it has each of a contact's numbers. termux-api gives one, and not always the mobile one.
pub async fn read(exec: &Exec) -> Result<Vec<Entry>> {
    let as_shell = if exec.has_shell_rights().await { Some(contacts::entries(exec).await) } else { None };
    let as_shell = match as_shell {
        Some(Ok(entries)) if !entries.is_empty() => return Ok(entries),
        // A provider answers a caller whose app-op is denied with no rows (ContentProvider.java, `Transport.query`).
        other => other,
    };
    if let Some(answer) = as_shell.filter(|_| termux::program(exec).is_err()) {
        return answer;
    }
    let entry = |(contact, listed): (i64, termux::contacts::Contact)| Entry {
        contact,
        name: listed.name().to_owned(),
        number: listed.number,
        ..Entry::default()
    };
    Ok((0..).zip(termux::contacts::all(exec).await?).map(entry).collect())
}

/// The numbers of each contact for which `is_wanted` holds of any, by name, with no line twice.
pub fn contacts(entries: &[Entry], is_wanted: impl Fn(&Entry) -> bool) -> Vec<Vec<&Entry>> {
    let wanted: HashSet<i64> = entries.iter().filter(|entry| is_wanted(entry)).map(|entry| entry.contact).collect();
    let mut found: Vec<&Entry> = entries.iter().filter(|entry| wanted.contains(&entry.contact)).collect();
    found.sort_by_cached_key(|entry| (fold(&entry.name), entry.contact));
    found.chunk_by(|one, other| one.contact == other.contact).map(distinct).collect()
}

/// A contact has a number once for each account that knows it. The first is kept.
pub fn distinct<'a>(entries: &[&'a Entry]) -> Vec<&'a Entry> {
    let mut kept: Vec<&Entry> = Vec::new();
    for entry in entries {
        if !kept.iter().any(|known| number::same_line(&known.number, &entry.number)) {
            kept.push(entry);
        }
    }
    kept
}

pub fn row(numbers: &[&Entry]) -> String {
    if let [only] = numbers {
        return party(Some(&only.name), &only.number);
    }
    let labelled = numbers.iter().enumerate().map(|(index, Entry { name, number, kind, is_default, .. })| {
        let default = if *is_default { ", default" } else { "" };
        format!("{} ({}{default})", party((index == 0).then_some(name), number), kind.name())
    });
    Vec::from_iter(labelled).join(", ")
}
