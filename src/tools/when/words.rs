//! A text from which the parts that are understood are taken, one after another.

use regex::{Captures, Regex};

use crate::text::{fold, with_ascii_digits};

const LENGTH_LIMIT: usize = 200;
const NUMBERS: [&str; 12] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
/// Other spellings, each with the one that the patterns know. They are replaced in this order.
const SPELLINGS: [(&str, &str); 25] = [
    ("點", "点"),
    ("時", "时"),
    ("鐘", "钟"),
    ("後", "后"),
    ("號", "号"),
    ("這", "这"),
    ("個", "个"),
    ("週", "周"),
    ("禮拜", "周"),
    ("礼拜", "周"),
    ("星期", "周"),
    ("个周", "周"),
    ("兩", "二"),
    ("两", "二"),
    ("〇", "零"),
    ("今早", "今天早上"),
    ("明早", "明天早上"),
    ("今晚", "今天晚上"),
    ("明晚", "明天晚上"),
    ("昨晚", "昨天晚上"),
    ("点半", "点30分"),
    ("一刻", "15分"),
    ("三刻", "45分"),
    ("tonight", "today night"),
    ("last night", "yesterday night"),
];

/// A regular expression that is compiled once. Its digits and word boundaries are ASCII's, since Chinese has no spaces.
macro_rules! pattern {
    ($pattern:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            let ascii = $pattern.replace(r"\b", r"(?-u:\b)").replace(r"\d", "[0-9]");
            regex::Regex::new(&ascii).expect("the pattern is valid")
        });
        &*COMPILED
    }};
}
pub(super) use pattern;

pub struct Words(String);

impl Words {
    /// In lower case, with numbers in digits and a space between a number and a Latin word. `None` if it is too long.
    pub fn new(written: &str) -> Option<Self> {
        let text = with_ascii_digits(&fold((written.len() <= LENGTH_LIMIT).then_some(written)?)).into_owned();
        let text = SPELLINGS.iter().fold(text, |text, (other, known)| text.replace(other, known));
        // A weekday's numeral must not run into the hour's, as in 周三三点.
        let text = pattern!("周([一二三四五六1-7])").replace_all(&text, "周$1 ");
        let text = pattern!("[零一二三四五六七八九十]+").replace_all(&text, |found: &Captures| in_digits(&found[0]));
        let text = pattern!(r"(\d)([a-z])").replace_all(&text, "$1 $2");
        let text = pattern!(r"([a-z])(\d)").replace_all(&text, "$1 $2");
        let number = |word: &str| NUMBERS.iter().position(|it| *it == word).map(|index| (index + 1).to_string());
        let words: Vec<String> = text.split_whitespace().map(|word| number(word).unwrap_or(word.into())).collect();
        Some(Self(words.join(" ")))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_used_up(&self) -> bool {
        self.0.trim().is_empty()
    }

    /// Removes the first match, and gives its `N` groups. One that took no part is empty.
    pub fn take<const N: usize>(&mut self, pattern: &Regex) -> Option<[String; N]> {
        let found = pattern.captures(&self.0)?;
        let groups = std::array::from_fn(|index| found.get(index + 1).map_or("", |group| group.as_str()).to_owned());
        self.0.replace_range(found.get(0)?.range(), " ");
        Some(groups)
    }

    pub fn add(&mut self, word: &str) {
        self.0.extend([" ", word]);
    }

    /// Removes each match.
    pub fn skip(&mut self, pattern: &Regex) {
        self.0 = pattern.replace_all(&self.0, " ").into_owned();
    }
}

/// 二十五 is 25, and 二零二七 is 2027.
fn in_digits(numerals: &str) -> String {
    let digits = |part: &str| -> String {
        let value = |numeral| "零一二三四五六七八九".chars().position(|known| known == numeral);
        part.chars().map(|numeral| value(numeral).map_or("?".into(), |value| value.to_string())).collect()
    };
    match numerals.split_once('十') {
        Some((tens, units)) => format!("{:1>1}{:0>1}", digits(tens), digits(units)),
        None => digits(numerals),
    }
}
