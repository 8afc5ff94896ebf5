//! The request as the app receives it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The methods that read stdin to its end.
const WITH_INPUT: [&str; 3] = ["Notification", "SmsSend", "TextToSpeech"];

#[derive(Default, Serialize, Deserialize)]
pub struct Intent {
    pub method: String,
    pub action: Option<String>,
    pub input: String,
    /// By option and name, as `--ei limit`: an extra of the wrong type reads as absent.
    extras: BTreeMap<String, String>,
}

impl Intent {
    /// `None` for a request that does not arrive as it was meant.
    pub fn parse(args: &[String], api: u32) -> Option<Self> {
        let (method, mut rest) = args.split_first()?;
        let mut intent = Self { method: method.clone(), ..Self::default() };
        loop {
            rest = match rest {
                [] => break,
                [option, action, rest @ ..] if option == "-a" => {
                    intent.action = Some(action.clone());
                    rest
                }
                // Below API 34 the extras travel as one line, where a backslash escapes the closing quote.
                [_, _, value, ..] if api < 34 && value.ends_with('\\') => return None,
                [option, name, value, rest @ ..] if ["-e", "--es", "--esa", "--ei", "--ez"].contains(&&**option) => {
                    let option = if option == "-e" { "--es" } else { option };
                    intent.extras.insert(format!("{option} {name}"), value.clone());
                    rest
                }
                _ => return None,
            };
        }
        if WITH_INPUT.contains(&&**method) || intent.flag("set") == Some(true) {
            intent.input = std::io::read_to_string(std::io::stdin()).expect("read stdin");
        }
        Some(intent)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.extra("--es", name)
    }

    pub fn texts(&self, name: &str) -> Vec<&str> {
        self.extra("--esa", name).map_or_else(Vec::new, |list| list.split(',').collect())
    }

    pub fn number(&self, name: &str) -> Option<i32> {
        self.extra("--ei", name)?.parse().ok()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.extra("--ez", name)?.parse().ok()
    }

    fn extra(&self, option: &str, name: &str) -> Option<&str> {
        self.extras.get(&format!("{option} {name}")).map(String::as_str)
    }
}
