//! `save_flow`: a token's latest actions as Maestro's YAML.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::choose::{Chosen, with_any_number};
use super::journal::{Action, Entry};
use super::{pairs, store};
use crate::blocking;
use crate::error::{Error, Result, bail};
use crate::flow::Template;
use crate::flow::matching::escape;
use crate::screen::Point;
use crate::tools::tool::given;
use crate::tools::{Call, Plan, Reply};

/// As many as `eraseText` erases by default.
const ERASED: usize = 50;
/// A shorter value is a variable only where it is the whole text.
const SHORT: usize = 4;
/// How the names of a link's secret parameters end.
const SECRET_PARAMETERS: [&str; 6] = ["password", "passwd", "pass", "pwd", "secret", "token"];

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    name: String,
    /// The number of the first action; default: the last launch_app
    from: Option<usize>,
    /// Numbers of actions to leave out
    #[serde(default)]
    drop: Vec<usize>,
    /// Each as NAME=the text that was typed
    #[serde(default)]
    variables: Vec<String>,
    /// Save this Maestro YAML instead
    yaml: Option<String>,
    #[serde(default)]
    replace: bool,
}

struct Variable {
    name: String,
    value: String,
    is_password: bool,
}

struct Writer {
    app: String,
    variables: Vec<Variable>,
    yaml: String,
}

pub async fn save_flow(call: Call, arguments: Arguments) -> Result<Plan> {
    let Arguments { name, from, drop, variables, yaml, replace } = arguments;
    let (name, is_given) = (store::proper_name(&name)?, given(yaml.clone()).is_some());
    store::check_room(&call, &name, replace).await?;
    let source = match yaml.filter(|_| is_given) {
        Some(_) if from.is_some() || !drop.is_empty() || !variables.is_empty() => {
            bail!("yaml is saved as it is. Leave out from, drop and variables.")
        }
        Some(yaml) => yaml,
        None => {
            let journal = call.phone.flows.journals().get(&call.caller.grant.name).cloned().unwrap_or_default();
            written(&Vec::from(journal.entries), from, &drop, pairs(&variables)?)?
        }
    };
    let request = store::request(&name, source.clone());
    let flow = blocking::run(move |_| request.load()).await?;
    Ok(Plan::new(format!("save the flow {name}"), async move {
        let mut text = format!("Saved {}.", store::write(&call, &name, source.clone()).await?.display());
        // The next run_flow must not go on with the old flow.
        call.phone.flows.unfinished().retain(|token, run| *token != call.caller.grant.name || run.name != name);
        if !flow.needs.variables.is_empty() {
            let names: Vec<&str> = flow.needs.variables.keys().map(String::as_str).collect();
            let _ = write!(text, " A run needs a value for {}.", names.join(", "));
        }
        Ok(Reply::text(if is_given { text } else { format!("{text} The comments number the actions.\n{source}") }))
    }))
}

fn written(journal: &[Entry], from: Option<usize>, dropped: &[usize], named: Vec<(String, String)>) -> Result<String> {
    let (Some(first), Some(last)) = (journal.first(), journal.last()) else {
        bail!("There is no action to save. Do the task first.")
    };
    let known = first.number..=last.number;
    if let Some(unknown) = from.iter().chain(dropped).find(|number| !known.contains(number)) {
        bail!("There is no action {unknown}: they go from {} to {}.", known.start(), known.end());
    }
    let kept = journal.iter().filter(|entry| !dropped.contains(&entry.number));
    let launch = kept.clone().rfind(|entry| matches!(entry.action, Action::Launch(_)));
    let from = from.or(launch.map(|entry| entry.number)).unwrap_or(0);
    let entries: Vec<&Entry> = kept.filter(|entry| entry.number >= from).collect();
    let app = entries.iter().find_map(|entry| if let Action::Launch(app) = &entry.action { Some(app) } else { None });
    let app = app.or(entries.iter().find_map(|entry| entry.app.as_ref()));
    let app = app.ok_or_else(|| Error::new("These actions were in no app. Start with launch_app."))?.clone();

    let mut writer = Writer {
        yaml: format!("appId: {}\n", Value::from(&*app)),
        app,
        variables: variables(journal, &entries, named)?,
    };
    writer.header();
    for (position, entry) in entries.iter().enumerate() {
        let _ = writeln!(writer.yaml, "# {}", entry.number);
        writer.entry(entry, &entries[position + 1..])?;
    }
    Ok(writer.yaml)
}

fn variables(journal: &[Entry], entries: &[&Entry], named: Vec<(String, String)>) -> Result<Vec<Variable>> {
    let typed = |entry: &Entry| match &entry.action {
        Action::Type { text, is_password, .. } if !text.is_empty() => Some((text.clone(), *is_password)),
        Action::OpenLink(link) => Some((link.clone(), false)),
        _ => None,
    };
    // One that was typed in an action that is left out is a password still.
    let passwords = journal.iter().filter_map(typed).flat_map(|(text, is_password)| {
        if is_password { vec![text] } else { passwords_in_link(&text).map(str::to_owned).collect() }
    });
    let passwords: Vec<String> = passwords.collect();
    let mut variables = Vec::new();
    for (name, value) in named {
        if !entries.iter().filter_map(|entry| typed(entry)).any(|(text, _)| holds(&text, &value)) {
            bail!("The text given for {name} was typed in none of these actions. Give it exactly as it was typed.");
        }
        let is_password = passwords.iter().any(|password| password.contains(&value) || value.contains(password));
        variables.push(Variable { name, value, is_password });
    }
    for value in passwords.into_iter().rev() {
        if variables.iter().all(|known| known.value != value) {
            let names = std::iter::once("PASSWORD".to_owned()).chain((2..).map(|number| format!("PASSWORD_{number}")));
            let name = names
                .into_iter()
                .find(|name| variables.iter().all(|known: &Variable| known.name != *name))
                .expect("names never run out");
            variables.push(Variable { name, value, is_password: true });
        }
    }
    variables.sort_by_key(|variable| (!variable.is_password, std::cmp::Reverse(variable.value.len())));
    Ok(variables)
}

/// As they are written in `scheme://user:PASSWORD@host/?password=PASSWORD&token=TOKEN`.
fn passwords_in_link(text: &str) -> impl Iterator<Item = &str> {
    let rest = text.split_once("://").map_or("", |(_, rest)| rest);
    let login = rest.split(['/', '?', '#']).next().and_then(|host| host.rsplit_once('@')?.0.split_once(':'));
    let parameters = rest.split(['?', '&', '#']).skip(1).filter_map(|pair| pair.split_once('='));
    let secret = parameters.filter(|(name, _)| SECRET_PARAMETERS.iter().any(|end| name.to_lowercase().ends_with(end)));
    login.into_iter().chain(secret).map(|(_, password)| password).filter(|password| !password.is_empty())
}

fn holds(text: &str, value: &str) -> bool {
    text == value || (value.len() >= SHORT && text.contains(value))
}

/// The source of a template for `text`, with `plain` applied to what is not a variable.
fn with_variables(text: &str, variables: &[Variable], plain: fn(&str) -> String) -> String {
    let Some((first, others)) = variables.split_first() else { return Template::escape(&plain(text)) };
    let is_in_link = first.is_password && passwords_in_link(text).any(|password| password == first.value);
    if !is_in_link && !holds(text, &first.value) {
        return with_variables(text, others, plain);
    }
    let parts: Vec<String> = text.split(&first.value).map(|part| with_variables(part, others, plain)).collect();
    parts.join(&format!("${{{}}}", first.name))
}

impl Writer {
    /// JSON's strings are YAML's too.
    fn text(&self, text: &str) -> Value {
        with_variables(text, &self.variables, str::to_owned).into()
    }

    fn containing(&self, text: &str) -> Value {
        format!(".*{}.*", with_variables(text, &self.variables, escape)).into()
    }

    fn header(&mut self) {
        let defaults =
            self.variables.iter().filter(|variable| !variable.is_password).map(|Variable { name, value, .. }| {
                let default = value.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n");
                // Maestro does not fill in an expression that holds a dollar sign.
                (!value.contains('$'))
                    .then(|| format!("  {name}: {}\n", Value::from(format!("${{{name} || '{default}'}}"))))
            });
        let defaults: String = defaults.flatten().collect();
        self.yaml.extend([if defaults.is_empty() { "" } else { "env:\n" }, &defaults, "---\n"]);
    }

    fn command(&mut self, name: &str, options: &[(&str, Value)]) {
        let _ = match options {
            [] => writeln!(self.yaml, "- {name}"),
            [("" | "text", value)] => writeln!(self.yaml, "- {name}: {value}"),
            _ => {
                let lines: String = options.iter().map(|(option, value)| format!("    {option}: {value}\n")).collect();
                write!(self.yaml, "- {name}:\n{lines}")
            }
        };
    }

    fn selector(&self, Chosen { id, text, below, index, any_number }: &Chosen) -> Vec<(&'static str, Value)> {
        let patterns = [("id", id), ("text", text), ("below", below)].into_iter();
        let plain = if *any_number { with_any_number } else { escape };
        let patterns = patterns
            .filter_map(|(name, text)| Some((name, with_variables(text.as_ref()?, &self.variables, plain).into())));
        patterns.chain(index.map(|index| ("index", index.into()))).collect()
    }

    fn on_app(&mut self, command: &str, app: &str) {
        self.command(command, &Vec::from_iter((app != self.app).then(|| ("", app.into()))));
    }

    fn entry(&mut self, entry: &Entry, later: &[&Entry]) -> Result<()> {
        if entry.hid_keyboard {
            self.command("hideKeyboard", &[]);
        }
        match &entry.action {
            Action::HideKeyboard => self.command("hideKeyboard", &[]),
            Action::Launch(app) => self.on_app("launchApp", app),
            Action::OnApp(command, app) => self.on_app(command, app),
            Action::OpenLink(link) => self.command("openLink", &[("", self.text(link))]),
            Action::Tap { command, element, point } => {
                let selector = element.iter().flat_map(|element| self.selector(element));
                self.command(
                    command,
                    &selector.chain(point.map(|point| ("point", percent(point)))).collect::<Vec<_>>(),
                );
            }
            Action::Type { field, text, erased, submit, .. } => {
                if let Some(field) = field {
                    self.command("tapOn", &self.selector(field));
                }
                if *erased > 0 {
                    self.command("eraseText", &Vec::from_iter((*erased > ERASED).then(|| ("", (*erased).into()))));
                }
                if !text.is_empty() {
                    self.command("inputText", &[("", self.text(text))]);
                }
                if *submit {
                    self.command("pressKey", &[("", "Enter".into())]);
                }
            }
            Action::Key("Back") => self.command("back", &[]),
            Action::Key(key) => self.command("pressKey", &[("", (*key).into())]),
            Action::Scroll { direction, until } => self.scroll(direction, until.as_deref(), later),
            Action::Swipe(from, to) => self.command("swipe", &[("start", percent(*from)), ("end", percent(*to))]),
            Action::Wait { text, gone, seconds } => {
                let state = (if *gone { "notVisible" } else { "visible" }, self.containing(text));
                self.command("extendedWaitUntil", &[state, ("timeout", ((seconds * 1000.0) as u64).into())]);
            }
            Action::Other(what) => {
                bail!("A flow has no command for action {0}, {what}. Pass drop=[{0}], or do it by taps.", entry.number)
            }
        }
        if let Some(landmark) = &entry.landmark {
            self.command("assertVisible", &self.selector(landmark));
        }
        Ok(())
    }

    /// How far a swipe goes depends on the screen, so the flow scrolls to what is used next.
    fn scroll(&mut self, direction: &str, until: Option<&str>, later: &[&Entry]) {
        let is_same_way = |entry: &&&Entry| matches!(&entry.action, Action::Scroll { direction: its, until: None } if its == direction);
        let used = later.iter().find(|entry| !is_same_way(entry)).and_then(|next| match &next.action {
            Action::Tap { element, .. } | Action::Type { field: element, .. } => {
                element.as_ref().filter(|element| element.index.is_none())
            }
            _ => None,
        });
        let element = match (used, until) {
            (Some(_), None) if later.first().is_some_and(|next| is_same_way(&next)) => return,
            (Some(used), _) => {
                Value::Object(self.selector(used).into_iter().map(|(name, value)| (name.into(), value)).collect())
            }
            (None, Some(text)) => self.containing(text),
            (None, None) => {
                let finger =
                    [("DOWN", "UP"), ("UP", "DOWN"), ("LEFT", "RIGHT")].into_iter().find(|(way, _)| *way == direction);
                return self.command("swipe", &[("direction", finger.map_or("LEFT", |(_, finger)| finger).into())]);
            }
        };
        self.command("scrollUntilVisible", &[("element", element), ("direction", direction.into())]);
    }
}

fn percent(Point { x, y }: Point) -> Value {
    format!("{x}%,{y}%").into()
}
