//! `android-mcpd pair`.

use std::process::ExitCode;

use super::token::{HOW_TO_LIMIT, Scope};
use super::{Setting, say};
use crate::error::{Result, bail};
use crate::state::tokens::{Grant, Tokens};
use crate::state::{Home, lock, pairing};

#[derive(clap::Args)]
pub struct Args {
    /// Gives a limited token of this name, in place of the owner's
    name: Option<String>,
    #[command(flatten)]
    scope: Scope,
}

pub fn run(Args { name, scope }: Args, setting: &Setting) -> Result<ExitCode> {
    setting.refuse_options(&[], HOW_TO_LIMIT)?;
    let home = Home::locate()?;
    let grant = match name {
        Some(name) => scope.grant(&name)?,
        None if scope.is_given() => bail!("A limited token needs a name: android-mcpd pair NAME TOOLSETS"),
        None => Grant::owner(),
    };
    Tokens::open(&home)?.check_free(&grant.name)?;
    let gives = match &grant.only {
        Some(names) => format!("the token {}, for {}", grant.name, names.join(", ")),
        None => "the owner's token".into(),
    };
    say(format_args!("Pairing code: {}", pairing::offer(&home, grant)?));
    say(format_args!("It gives {gives}, once, within {} minutes.", pairing::MINUTES));
    say("Type it into `android-mcpd connect` on the laptop, or into the console.");
    if let Some(fingerprint) = lock::holder(&home).and_then(|daemon| daemon.fingerprint) {
        say(format_args!("Over a LAN, first check that it shows the certificate's SHA-256 as {fingerprint}"));
    }
    Ok(ExitCode::SUCCESS)
}
