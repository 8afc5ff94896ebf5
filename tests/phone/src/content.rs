//! `content`, after Content.java, on the calendar and the contacts. Like the real command, it escapes nothing that it
//! prints, and says nothing of what a change did.

mod calendar;
mod contacts;

use std::collections::BTreeMap;
use std::process::ExitCode;

pub use self::calendar::{Calendar, CalendarStorage};
pub use self::contacts::PhoneNumber;
use crate::{Phone, Uid};

/// A column that is absent is NULL.
pub type Row = BTreeMap<String, String>;
/// The error is a Java exception.
type Outcome<T = ()> = Result<T, String>;

struct Request<'a> {
    path: Vec<&'a str>,
    selection: &'a str,
    values: Row,
}

impl Request<'_> {
    /// Only `column=value` and `column!=value`, joined by AND.
    fn selects(&self, row: &Row) -> bool {
        self.selection.split_terminator(" AND ").all(|term| {
            let (column, value) = term.split_once('=').expect("a selection that is simulated");
            row.get(column.trim_end_matches('!')).is_some_and(|held| (held == value) != column.ends_with('!'))
        })
    }
}

fn row<const N: usize>(cells: [(&str, &dyn ToString); N]) -> Row {
    cells.into_iter().map(|(column, value)| (column.into(), value.to_string())).collect()
}

fn illegal<T>(cause: impl std::fmt::Display) -> Outcome<T> {
    Err(format!("IllegalArgumentException: {cause}"))
}

/// It exits with 0 on failure too.
pub fn main(args: &[String]) -> ExitCode {
    let options =
        |name: &'static str| args[1..].chunks_exact(2).filter(move |pair| pair[0] == name).map(|pair| &*pair[1]);
    let option = |name| options(name).next().unwrap_or_default();
    let values = match options("--bind").map(binding).collect() {
        Ok(values) => values,
        Err(binding) => {
            println!("usage: adb shell content [subcommand] [options]\n\n[ERROR] Binding not well formed: {binding}");
            return ExitCode::SUCCESS;
        }
    };
    let (authority, path) = option("--uri").trim_start_matches("content://").split_once('/').unwrap_or_default();
    let request = Request { path: path.split('/').collect(), selection: option("--where"), values };
    let (phone, print) = (Phone::current(), |table| print(table, &request, option("--projection")));
    let outcome = match (authority, &*args[0]) {
        _ if Uid::current() == Uid::App => {
            Err("SecurityException: Permission Denial: requires ACCESS_CONTENT_PROVIDERS_EXTERNALLY".into())
        }
        ("com.android.calendar", "query") => calendar::query(&phone, &request).and_then(print),
        ("com.android.calendar", verb) => calendar::change(&phone, verb, &request),
        ("com.android.contacts", "query") => contacts::query(&phone, &request).and_then(print),
        _ => Err(format!("IllegalStateException: Could not find provider: {authority}")),
    };
    if let Err(exception) = outcome {
        eprintln!("Error while accessing provider:{authority}\njava.lang.{exception}");
    }
    ExitCode::SUCCESS
}

/// `column:type:value`, in which a backslash takes the next character as it is.
fn binding(written: &str) -> Result<(String, String), &str> {
    let (mut parts, mut characters) = (vec![String::new()], written.chars());
    while let Some(character) = characters.next() {
        let last = parts.len() - 1;
        match character {
            ':' => parts.push(String::new()),
            '\\' => parts[last].push(characters.next().ok_or(written)?),
            other => parts[last].push(other),
        }
    }
    match <[String; 3]>::try_from(parts) {
        Ok([column, kind, value]) if kind == "s" || (kind == "l" && value.parse::<i64>().is_ok()) => {
            Ok((column, value))
        }
        _ => Err(written),
    }
}

/// `known` are the table's columns, with spaces between.
fn print((known, rows): (String, Vec<Row>), request: &Request, projection: &str) -> Outcome {
    if let Some(column) = projection.split(':').find(|column| !known.split(' ').any(|it| it == *column)) {
        return illegal(format_args!("Invalid column {column}"));
    }
    let line = |(index, row): (usize, &Row)| {
        let cell = |column| format!("{column}={}", row.get(column).map_or("NULL", String::as_str));
        format!("Row: {index} {}\n", Vec::from_iter(projection.split(':').map(cell)).join(", "))
    };
    let lines: String = rows.iter().filter(|row| request.selects(row)).enumerate().map(line).collect();
    print!("{}", if lines.is_empty() { "No result found.\n" } else { &lines });
    Ok(())
}
