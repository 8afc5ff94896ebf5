//! Joins the config file, the environment and the flags, in that order of strength.
//!
//! A stronger source replaces a weaker one's value, except that restrictions add up: no source lifts another's.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, CommandFactory};
use serde::Deserialize;
use serde::de::value::MapDeserializer;

use super::Options;
use super::written::Written;
use crate::error::{Because, Error, Result, bail};
use crate::state::{AppLimits, Home};
use crate::text::choose;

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
        let command = Self::command();
        let given = environment().chain(command_line(&command, flags)?);
        let given = given.map(|setting| setting.checked(&command)).collect::<Result<Vec<_>>>()?;
        let named_file = join(&given)?.config;
        let file = named_file.clone().unwrap_or_else(|| home.path("config.toml"));
        let stored = if named_file.is_none() && is_absent(&file) { Vec::new() } else { config_file(&file)? };
        let stored = stored.into_iter().map(|setting| setting.checked(&command));
        let settings = stored.chain(given.into_iter().map(Ok)).collect::<Result<Vec<_>>>()?;
        Ok(Self { config: Some(file), ..join(&settings)? })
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

impl Setting {
    /// Reads it alone, so that an error can say where it stands, even if a stronger source would replace it.
    fn checked(self, command: &Command) -> Result<Checked> {
        let Self { name, value, origin } = self;
        let names = command.get_arguments().map(|arg| arg.get_id().as_str());
        let name = choose("option", &name, names).because(&origin)?.to_owned();
        let mut alone = read([(&*name, &*value)]).because(&origin)?;
        // An empty list would otherwise lift the limit that it was meant to set.
        if name == "apps" && alone.apps.is_empty() {
            alone.apps.push(String::new());
        }
        let app_limits = alone.own_app_limits().because(&origin)?;
        let is_flag = |arg: &Arg| *arg.get_id() == *name && matches!(arg.get_action(), ArgAction::SetTrue);
        let is_unset = command.get_arguments().any(is_flag) && Written(&value).as_switch() == Some(false);
        Ok(Checked { name, value, is_unset, app_limits })
    }
}

/// A valid setting, under its option's proper name.
struct Checked {
    name: String,
    value: String,
    /// A restricting switch that is off, which therefore lifts nothing.
    is_unset: bool,
    app_limits: AppLimits,
}

/// `settings` go from the weakest to the strongest.
fn join(settings: &[Checked]) -> Result<Options> {
    let mut values = BTreeMap::<&str, String>::new();
    for Checked { name, value, .. } in settings.iter().filter(|setting| !setting.is_unset) {
        let joined = values.entry(name).or_default();
        *joined = if LISTS_THAT_ADD_UP.contains(&&**name) { format!("{joined},{value}") } else { value.clone() };
    }
    let app_limits = settings.iter().fold(AppLimits::default(), |all, setting| all.and(&setting.app_limits));
    Ok(Options { app_limits, ..read(values.iter().map(|(name, value)| (*name, &**value))).because("The options")? })
}

fn read<'a>(values: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Options, serde::de::value::Error> {
    Options::deserialize(MapDeserializer::new(values.into_iter().map(|(name, value)| (name, Written(value)))))
}

/// False also behind a broken link or a closed folder, where a file with restrictions may be meant to be.
fn is_absent(file: &Path) -> bool {
    let is_missing = |path: &&Path| path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
    file.ancestors().find(|path| !is_missing(path)).is_none_or(|nearest| nearest != file && nearest.exists())
}

fn config_file(path: &Path) -> Result<Vec<Setting>> {
    let file = path.display();
    if let Some(link) = path.ancestors().find(|link| link.is_symlink() && link.try_exists().is_ok_and(|is| !is)) {
        bail!("{} is a link to nothing, so {file} cannot be read. Mend the link or remove it.", link.display());
    }
    let bytes = std::fs::read(path).because(format_args!("Cannot read {file}"))?;
    let (text, _, false) = encoding_rs::UTF_8.decode(&bytes) else { bail!("{file} is not UTF-8. Save it as UTF-8.") };
    if text.contains('\0') {
        bail!("{file} is not UTF-8; it may be UTF-16. Save it as UTF-8.");
    }
    // The parser's full message quotes the line, which may hold a key.
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = text[..error.span().unwrap_or_default().start].matches('\n').count() + 1;
        Error::new(format!(
            "{file}, line {line}, is not TOML: {}. Text needs straight quotes around it, as in enable = [\"files\"].",
            error.message()
        ))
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
