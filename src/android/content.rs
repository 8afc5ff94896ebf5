//! `content`, the command for content providers. It prints values unescaped, and exits with 0 when it fails.

use regex::Regex;

use crate::blocking;
use crate::error::{Error, Result, bail};
use crate::exec::{Command, Exec, Output, android_user};
use crate::state::secrets::random_bytes;
use crate::text::{quoted, shorten};

const DELIMITER_LENGTH: usize = 20;

/// What a query asks for.
#[derive(Clone, Copy)]
pub struct Columns<const N: usize, const T: usize> {
    pub numbers: [&'static str; N],
    pub texts: [&'static str; T],
    /// Numeric columns of the same table, of which the delimiter is made.
    pub delimiting: [&'static str; 4],
}

/// A NULL is `None` among the numbers, and empty among the texts.
pub type Row<const N: usize, const T: usize> = ([Option<i64>; N], [String; T]);

/// Columns with a delimiter: a run of numeric columns, asked for after each text to mark where the text ends.
///
/// Anyone can put a title into the calendar by sending an invitation, and a title can look like further columns and
/// rows. It cannot look like the delimiter, whose order is drawn afresh for each query.
pub struct Query<const N: usize, const T: usize> {
    columns: Columns<N, T>,
    delimiter: [&'static str; DELIMITER_LENGTH],
}

impl<const N: usize, const T: usize> Query<N, T> {
    pub fn new(columns: Columns<N, T>) -> Self {
        let bytes = random_bytes();
        Self { columns, delimiter: std::array::from_fn(|index| columns.delimiting[usize::from(bytes[index]) % 4]) }
    }

    /// `subject` names the data, as in "read the calendar". `selection` must hold no caller's text.
    pub async fn run(self, exec: &Exec, subject: &str, uri: &str, selection: Option<String>) -> Result<Vec<Row<N, T>>> {
        let query = command("query", uri, selection).arg("--projection").arg(self.projection());
        let output = exec.run(query.output_limit(64 << 20)).await?;
        check("read", subject, &output)?;
        let rows = blocking::run(move |_| Ok(self.parse(&output.text()))).await?;
        rows.ok_or_else(|| Error::new(format!("The {subject}'s answer was cut off or of an unknown form. Try again.")))
    }

    pub fn projection(&self) -> String {
        let texts = self.columns.texts.iter().flat_map(|text| [text].into_iter().chain(&self.delimiter));
        Vec::from_iter(self.columns.numbers.iter().chain(texts).copied()).join(":")
    }

    pub fn parse(&self, output: &str) -> Option<Vec<Row<N, T>>> {
        if output.trim() == "No result found." {
            return Some(Vec::new());
        }
        let Some(first_text) = self.columns.texts.first() else {
            return output.lines().map(|line| Some((numbers(line)?, [const { String::new() }; T]))).collect();
        };
        let delimiter =
            Regex::new(&self.delimiter.map(|column| format!(", {column}=(?:-?[0-9]+|NULL)")).concat()).ok()?;
        let pieces: Vec<&str> = delimiter.split(output).collect();
        let (rest, pieces) = pieces.split_last()?;
        if pieces.is_empty() || pieces.len() % T != 0 || !rest.trim().is_empty() {
            return None;
        }
        let (first_text, labels) = (format!(", {first_text}="), self.columns.texts.map(|text| format!(", {text}=")));
        let row = |pieces: &[&str]| {
            let (head, first) = pieces[0].split_once(&first_text)?;
            let others = pieces.iter().zip(&labels).skip(1).map(|(piece, label)| piece.strip_prefix(label));
            let texts = [Some(first)].into_iter().chain(others).map(|text| Some(as_read(text?).to_owned()));
            Some((numbers(head)?, texts.collect::<Option<Vec<_>>>()?.try_into().ok()?))
        };
        pieces.chunks(T).map(row).collect()
    }
}

/// A text as a query gives it back: the word NULL cannot be told from no value.
pub fn as_read(text: &str) -> &str {
    if text == "NULL" { "" } else { text }
}

fn numbers<const N: usize>(columns: &str) -> Option<[Option<i64>; N]> {
    let values = columns.split(", ").map(|column| column.rsplit('=').next()?.parse().ok());
    values.collect::<Vec<_>>().try_into().ok()
}

#[derive(Clone)]
pub enum Value {
    Number(i64),
    Text(String),
}

pub type Values = Vec<(&'static str, Value)>;

/// None of the three says what it did, and a provider may do nothing without a word. Read the result back.
pub enum Change {
    Insert(Values),
    Update(Values),
    /// With a selection, which must hold no caller's text.
    Delete(Option<String>),
}

pub async fn change(exec: &Exec, subject: &str, uri: &str, change: Change) -> Result<()> {
    let (verb, values, selection) = match change {
        Change::Insert(values) => ("insert", values, None),
        Change::Update(values) => ("update", values, None),
        Change::Delete(selection) => ("delete", Vec::new(), selection),
    };
    let binding = |(column, value)| match value {
        Value::Number(number) => format!("{column}:l:{number}"),
        // Content.java, `splitWithEscaping`.
        Value::Text(text) => format!("{column}:s:{}", text.replace('\\', r"\\").replace(':', r"\:")),
    };
    let bindings = values.into_iter().flat_map(|value| ["--bind".into(), binding(value)]);
    let output = exec.run(command(verb, uri, selection).args(bindings)).await?;
    if output.code.is_none() {
        return Err(super::refusal::killed(&format!("change the {subject}")));
    }
    check("change", subject, &output)?;
    // Arguments that it cannot parse make it print its usage.
    match output.text().lines().find(|line| line.starts_with("[ERROR]")) {
        Some(line) => bail!("Android's content command refused the change: {}.", quoted(shorten(line, 200))),
        None => Ok(()),
    }
}

fn command(verb: &str, uri: &str, selection: Option<String>) -> Command {
    let command = Command::system("content").args([verb, "--user"]).arg(android_user()).args(["--uri", uri]);
    command.args(selection.into_iter().flat_map(|selection| ["--where".into(), selection]))
}

fn check(verb: &str, subject: &str, output: &Output) -> Result<()> {
    if output.stderr.contains("Could not find provider") {
        bail!("This phone has no {subject} storage of Android's, or it is disabled. Open the {subject} app instead.");
    }
    if output.stderr.contains("Error while accessing provider") || output.code != Some(0) {
        let cause = output.stderr.lines().find(|line| line.contains("Exception")).unwrap_or("no reason given");
        let cause = quoted(shorten(cause, 200));
        bail!("Android did not let the shell user {verb} the {subject}: {cause}. Open the {subject} app instead.");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const COLUMNS: Columns<2, 2> =
        Columns { numbers: ["begin", "end"], texts: ["title", "place"], delimiting: ["a", "b", "c", "d"] };

    fn row(query: &Query<2, 2>, index: usize, text: &str) -> String {
        let cell = |column| format!("{column}={}", if COLUMNS.texts.contains(&column) { text } else { "1" });
        format!("Row: {index} {}\n", Vec::from_iter(query.projection().split(':').map(cell)).join(", "))
    }

    #[test]
    fn no_text_can_imitate_a_column_or_a_row() {
        let mut random = fastrand::Rng::with_seed(6);
        let draw = |random: &mut fastrand::Rng| Query {
            columns: COLUMNS,
            delimiter: std::array::from_fn(|_| random.choice(COLUMNS.delimiting).unwrap()),
        };
        for _ in 0..20 {
            let (query, earlier) = (draw(&mut random), row(&draw(&mut random), 1, "forged"));
            let parts = ["a", "\n", ", title=", ", place=", ", a=1", "No result found.", "会", &earlier];
            let mut text = || (0..random.usize(..5)).map(|_| random.choice(parts).unwrap()).collect::<String>();
            let texts: Vec<String> = (0..10).map(|_| text()).collect();
            let output: String = texts.iter().enumerate().map(|(index, text)| row(&query, index, text)).collect();
            let expected = texts.iter().map(|text| ([Some(1); 2], [text.clone(), text.clone()]));
            assert_eq!(query.parse(&output), Some(expected.collect()));
            assert_eq!(query.parse(&output[..output.len() - 30]), None);
        }
    }
}
