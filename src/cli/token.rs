//! `android-mcpd token`.

use std::process::ExitCode;

use clap::parser::ValueSource;

use super::{Setting, say};
use crate::error::{Result, bail};
use crate::mcp::Catalogue;
use crate::state::Home;
use crate::state::tokens::{Grant, Tokens};
use crate::tools::TOOLSETS;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the owner's token
    Show,
    /// Print a new, limited token; it cannot be shown again
    Add {
        name: String,
        #[command(flatten)]
        scope: Scope,
    },
    /// List the tokens and what each may use
    List,
    /// End a token at once; `owner` replaces the owner's with a new one
    Revoke { name: String },
}

/// What a limited token may use.
#[derive(clap::Args)]
pub struct Scope {
    /// The toolsets or tools that it may use, of those switched on [default: the toolsets that are on by default]
    #[arg(value_name = "TOOLSETS", value_delimiter = ',')]
    names: Vec<String>,
    /// The same, as an option
    #[arg(long, alias = "enable", value_name = "TOOLSETS", value_delimiter = ',')]
    toolsets: Vec<String>,
}

impl Scope {
    pub fn is_given(&self) -> bool {
        !self.names.is_empty() || !self.toolsets.is_empty()
    }

    pub fn grant(self, name: &str, setting: &Setting) -> Result<Grant> {
        // Ignored, they would leave the owner believing that the token is narrower than it is.
        let is_given = |option: &&str| setting.0.value_source(option) == Some(ValueSource::CommandLine);
        if let Some(option) = ["enable", "disable", "confirm", "read_only", "dry_run"].into_iter().find(is_given) {
            let flag = option.replace('_', "-");
            bail!("--{flag} is for the daemon. Limit a token by naming its toolsets or tools: NAME device,screen");
        }
        if !self.is_given() {
            let defaults = TOOLSETS.iter().filter(|toolset| toolset.on_by_default);
            return Grant::limited(name, defaults.map(|toolset| toolset.name.to_owned()).collect());
        }
        let written: Vec<_> =
            self.names.into_iter().chain(self.toolsets).filter(|name| !name.trim().is_empty()).collect();
        Grant::limited(name, Catalogue::default().proper_names(&written)?)
    }
}

pub fn run(args: Args, setting: &Setting) -> Result<ExitCode> {
    let tokens = Tokens::open(&Home::locate()?)?;
    match args.action {
        Action::Show => say(tokens.owner_token()?),
        Action::Add { name, scope } => say(tokens.issue(scope.grant(&name, setting)?)?),
        Action::List => tokens.list()?.iter().for_each(|grant| say(describe(grant))),
        Action::Revoke { name } => {
            tokens.revoke(&name)?;
            say(format_args!("Revoked {name}."));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(Grant { name, only, expires }: &Grant) -> String {
    let scope = only.as_ref().map_or_else(|| "all that is switched on".into(), |names| names.join(", "));
    match expires.and_then(|second| jiff::Timestamp::from_second(second).ok()) {
        Some(end) => format!("{name}\t{scope}\t(console, until {end})"),
        None => format!("{name}\t{scope}"),
    }
}
