//! Which calendar an event goes into. Nothing is guessed: a private event must not land in a shared one.

use crate::android::calendar::Calendar;
use crate::error::{Result, bail};
use crate::text::{fold, quoted, shorten};

const SHOWN: usize = 20;

/// The one that `written` names by its number, name or account. With no name, the only one, or the only primary one.
pub fn choose(mut all: Vec<Calendar>, written: Option<&str>) -> Result<Calendar> {
    let is_usable = |calendar: &Calendar| calendar.is_writable && calendar.is_shown;
    let usable: Vec<&Calendar> = all.iter().filter(|calendar| is_usable(calendar)).collect();
    if usable.is_empty() {
        let cause = if all.is_empty() { "no calendar" } else { "only read-only or hidden calendars" };
        bail!("The phone has {cause}, so nothing was added. In its calendar app, add an account or show a calendar.");
    }
    let name = written.map(fold);
    let mut found: Vec<&Calendar> = match &name {
        Some(name) => {
            let is_named = |it: &&Calendar| it.id.to_string() == *name || fold(&it.name) == *name;
            let named: Vec<_> = all.iter().filter(is_named).collect();
            if named.is_empty() {
                all.iter().filter(|it| fold(&it.account) == *name && it.is_primary).collect()
            } else {
                named
            }
        }
        None if usable.len() == 1 => usable.clone(),
        None => usable.iter().copied().filter(|calendar| calendar.is_primary).collect(),
    };
    if found.iter().any(|calendar| is_usable(calendar)) {
        found.retain(|calendar| is_usable(calendar));
    }
    let problem = match (&found[..], written.map(|written| quoted(shorten(written, 100)))) {
        ([only], _) if is_usable(only) => {
            let index = all.iter().position(|calendar| calendar.id == only.id).expect("it is one of them");
            return Ok(all.swap_remove(index));
        }
        ([only], _) => format!("{} is {}", quoted(&only.name), if only.is_writable { "hidden" } else { "read-only" }),
        ([], Some(written)) => format!("No calendar is named {written}"),
        _ => "Several calendars could be meant".into(),
    };
    let row = |it: &&Calendar| format!("\n{} {} of {}", it.id, quoted(shorten(&it.name, 100)), quoted(&it.account));
    let rows: String = usable.iter().take(SHOWN).map(row).collect();
    bail!("{problem}, so nothing was added. Give one of these as calendar, by number or name; ask if unsure.{rows}")
}
