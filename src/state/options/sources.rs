//! Joins the config file, the environment and the flags, in that order of strength.
//!
//! A stronger source replaces a weaker one's value, except that restrictions add up: no source lifts another's.

use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, CommandFactory, FromArgMatches};

use super::Options;
use crate::error::{Because, Error, Result, bail};
use crate::state::{AppLimits, Home};
use crate::text::{choose, switch};

const VARIABLE_PREFIX: &str = "ANDROID_MCPD_";
const LISTS_THAT_ADD_UP: [&str; 2] = ["disable", "confirm"];

/// One option as one source gave it.
struct Setting {
    name: String,
    value: String,
    /// How to find it, for an error.
    origin: String,
}

impl Options {
    /// `flags` is a command line parsed with [`Options`] among its arguments.
    pub fn load(flags: &ArgMatches, home: &Home) -> Result<Self> {
        let command = Self::command().no_binary_name(true);
        let given: Vec<Setting> = environment().chain(command_line(&command, flags)?).collect();
        let named_file = parse(&command, given.iter())?.config;
        let file = named_file.clone().unwrap_or_else(|| home.path("config.toml"));
        let stored = if named_file.is_some() || file.exists() { config_file(&file)? } else { Vec::new() };
        let mut options = parse(&command, stored.iter().chain(&given))?;
        options.config = Some(file);
        for names in [&mut options.enable, &mut options.disable, &mut options.confirm, &mut options.allow_host] {
            names.retain(|name| !name.is_empty());
        }
        options.secure_apps.retain(|name| !name.is_empty());
        for setting in stored.iter().chain(&given) {
            let alone = parse(&command, std::iter::once(setting))?;
            options.app_limits = options.app_limits.and(&alone.own_app_limits().because(&setting.origin)?);
        }
        Ok(options)
    }

    /// What one source's `--apps` and `--deny-apps` say.
    pub fn own_app_limits(&self) -> Result<AppLimits> {
        let named = |names: &[String]| names.iter().filter(|name| !name.is_empty()).cloned().collect::<Vec<_>>();
        if !self.apps.is_empty() && named(&self.apps).is_empty() {
            bail!("--apps names no app. Name one, or leave the option out to allow all.");
        }
        Ok(AppLimits::new(&named(&self.apps), &named(&self.deny_apps)))
    }

    pub fn files_root(&self) -> Result<PathBuf> {
        let default = || Some(std::env::home_dir()?.join("android-mcpd-files"));
        self.files_root.clone().or_else(default).ok_or_else(|| Error::new("There is no home folder. Set --files-root."))
    }
}

fn parse<'a>(command: &Command, settings: impl Iterator<Item = &'a Setting>) -> Result<Options> {
    let mut flags: Vec<(&str, String)> = Vec::new();
    for Setting { name, value, origin } in settings {
        let name = choose("option", name, command.get_arguments().map(|arg| arg.get_id().as_str())).because(origin)?;
        let arg = command.get_arguments().find(|arg| arg.get_id() == name).expect("the name was chosen among these");
        let Some(flag) = as_flag(arg, value.trim()).because(origin)? else { continue };
        if let Err(error) = command.clone().try_get_matches_from([&flag]) {
            bail!(
                "{origin}: {}",
                error.to_string().split("\n\n").next().unwrap_or_default().trim_start_matches("error: ")
            );
        }
        flags.retain(|(earlier, _)| *earlier != name || LISTS_THAT_ADD_UP.contains(&name));
        flags.push((name, flag));
    }
    let matches = command.clone().try_get_matches_from(flags.iter().map(|(_, flag)| flag)).because("The options")?;
    Options::from_arg_matches(&matches).because("The options")
}

/// `None` for a switch that is off, which therefore lifts nothing.
fn as_flag(arg: &Arg, value: &str) -> Result<Option<String>> {
    let flag = format!("--{}", arg.get_long().unwrap_or_default());
    if !matches!(arg.get_action(), ArgAction::SetTrue) {
        return Ok(Some(format!("{flag}={value}")));
    }
    Ok(switch(value).ok_or_else(|| Error::new("give true or false"))?.then_some(flag))
}

fn config_file(path: &Path) -> Result<Vec<Setting>> {
    let file = path.display();
    let text = std::fs::read_to_string(path).because(format_args!("Cannot read {file}"))?;
    // The parser's full message quotes the line, which may hold a key.
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = text[..error.span().unwrap_or_default().start].matches('\n').count() + 1;
        Error::new(format!("{file}, line {line}, is not TOML: {}", error.message()))
    })?;
    let setting = |(name, value): (String, toml::Value)| {
        let origin = format!("{name} in {file}");
        Ok(Setting { value: flatten(&value).because(&origin)?, name, origin })
    };
    table.into_iter().map(setting).collect()
}

fn flatten(value: &toml::Value) -> Result<String> {
    Ok(match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Integer(number) => number.to_string(),
        toml::Value::Float(number) => number.to_string(),
        toml::Value::Boolean(switch) => switch.to_string(),
        toml::Value::Array(items) => items.iter().map(flatten).collect::<Result<Vec<_>>>()?.join(","),
        _ => bail!("give text, a number, true, false or a list; the file has no sections"),
    })
}

fn environment() -> impl Iterator<Item = Setting> {
    std::env::vars_os().filter_map(|(variable, value)| {
        let origin = variable.into_string().ok()?;
        let name = origin.strip_prefix(VARIABLE_PREFIX).filter(|name| *name != "TOKEN")?.to_owned();
        (!value.is_empty()).then(|| Setting { name, value: value.to_string_lossy().into_owned(), origin })
    })
}

fn command_line(command: &Command, flags: &ArgMatches) -> Result<Vec<Setting>> {
    let given = |arg: &&Arg| flags.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine);
    let setting = |arg: &Arg| {
        let name = arg.get_id().to_string();
        if arg.is_hide_set() {
            bail!("Other programs can read a command line. Put {name} in the config file or the environment.");
        }
        let values: Vec<_> = flags.get_raw(&name).into_iter().flatten().map(|value| value.to_string_lossy()).collect();
        Ok(Setting { origin: format!("--{}", name.replace('_', "-")), name, value: values.join(",") })
    };
    command.get_arguments().filter(given).map(setting).collect()
}
