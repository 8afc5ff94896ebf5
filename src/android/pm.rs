//! The package manager: what is installed, and what opens what.

mod access;
mod catalogue;
mod changes;
pub mod details;
mod install;
mod protected;
mod usage;

use std::collections::HashMap;
use std::path::PathBuf;

pub use access::{AppAccess, Resolved, resolve_limits};
pub use catalogue::{App, Catalogue, Match};
pub use changes::{clear, set_permission, uninstall};
pub use details::{Details, details};
pub use install::{Install, try_session};
pub use protected::is_protected;
pub use usage::{Frames, Memory, frames, memory};

use super::intent::Intent;
use super::refusal::failure;
use crate::error::Result;
use crate::exec::{Command, Exec, Output, UIDS_PER_USER, android_user};

pub const SYSTEM_UID: u32 = 1000;
pub const FIRST_APP_UID: u32 = 10_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Package {
    pub name: String,
    pub apk: Option<PathBuf>,
    pub version_code: Option<u64>,
    pub uid: Option<u32>,
    shares_uid: bool,
    /// It is one of the protected apps, or runs as the same user as one.
    pub is_protected: bool,
}

impl Package {
    /// Its uid, if nothing else runs under that.
    pub fn own_uid(&self) -> Option<u32> {
        self.uid.filter(|uid| !self.shares_uid && uid % UIDS_PER_USER >= FIRST_APP_UID)
    }
}

/// False for the apps of another Android user or of a work profile.
pub fn is_of_this_user(uid: u32) -> bool {
    uid < FIRST_APP_UID || uid / UIDS_PER_USER == android_user()
}

pub fn is_package_name(text: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphabetic())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    text.len() <= 255 && text.contains('.') && text.split('.').all(is_part)
}

/// `CAMERA` for `android.permission.CAMERA`, in any letter case.
pub fn short_permission(name: &str) -> &str {
    const PREFIX: &str = "android.permission.";
    name.split_at_checked(PREFIX.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(PREFIX))
        .map_or(name, |(_, rest)| rest)
}

/// Sorted by name.
pub async fn packages(exec: &Exec) -> Result<Vec<Package>> {
    let command = Command::system("pm").args(["list", "packages", "--user"]).arg(android_user());
    let output = query(exec, command.args(["-f", "-U", "--show-versioncode"])).await?;
    let packages = parse(&output.text());
    if packages.is_empty() || output.code != Some(0) {
        return Err(failure("list the apps", &output));
    }
    Ok(packages)
}

/// The activities that answer an intent, each as `package/class`.
pub async fn activities(exec: &Exec, intent: &Intent) -> Result<Vec<String>> {
    components(exec, "query-activities", intent).await
}

/// The one that Android would start: the owner's default, or its own chooser.
pub async fn default_activity(exec: &Exec, intent: &Intent) -> Result<Option<String>> {
    Ok(components(exec, "resolve-activity", intent).await?.into_iter().next())
}

async fn components(exec: &Exec, verb: &str, intent: &Intent) -> Result<Vec<String>> {
    let command = Command::system("cmd").args(["package", verb, "--components", "--user"]);
    let output = query(exec, command.arg(android_user()).args(intent.args())).await?;
    let text = output.text();
    let is_component = |line: &&str| line.contains('/') && !line.contains(' ');
    let components: Vec<String> = text.lines().map(str::trim).filter(is_component).map(str::to_owned).collect();
    if components.is_empty() && !text.contains("No activit") {
        return Err(failure("look for activities", &output));
    }
    Ok(components)
}

/// Termux's own user may ask too.
async fn query(exec: &Exec, command: Command) -> Result<Output> {
    exec.run(if exec.has_shell_rights().await { command } else { command.as_app() }).await
}

/// `package:[PATH=]NAME[ versionCode:N][ uid:N]`. The path may hold `=` and spaces.
pub fn parse(listing: &str) -> Vec<Package> {
    let package = |line: &str| {
        let line = line.trim_start_matches('\u{feff}').trim_end().strip_prefix("package:")?;
        let (apk, rest) = line.rsplit_once('=').map_or((None, line), |(apk, rest)| (Some(apk.into()), rest));
        let value = |key| rest.split(' ').find_map(|word| word.strip_prefix(key)?.split(',').next());
        let name = rest.split(' ').next().filter(|name| is_package_name(name) || *name == "android")?;
        let version_code = value("versionCode:").and_then(|code| code.parse().ok());
        let uid = value("uid:").and_then(|uid| uid.parse().ok());
        Some(Package { name: name.into(), apk, version_code, uid, shares_uid: false, is_protected: is_protected(name) })
    };
    let mut packages: Vec<Package> = listing.lines().filter_map(package).collect();
    let mut users = HashMap::<u32, (usize, bool)>::new();
    for (uid, package) in packages.iter().filter_map(|package| Some((package.uid?, package))) {
        let (count, is_protected) = users.entry(uid).or_default();
        (*count, *is_protected) = (*count + 1, *is_protected || package.is_protected);
    }
    for package in &mut packages {
        if let Some((count, is_protected)) = package.uid.map(|uid| users[&uid]) {
            (package.shares_uid, package.is_protected) = (count > 1, is_protected);
        }
    }
    packages.sort_by(|one, other| one.name.cmp(&other.name));
    packages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_listed_package_reads_back() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..500 {
            let apk = random.choice(["/data/app/~~a-_Q==/b.c-x==/base.apk", "/system/app/My App/A.apk"]).unwrap();
            let name = random.choice(["android", "b.c", "com.B03G.v_17"]).unwrap();
            let (code, uid, end) = (random.u64(..), random.u32(..), random.choice(["", "\r", ",1010001 "]).unwrap());
            let listed = parse(&format!("WARNING: a=b\npackage:{apk}={name} versionCode:{code} uid:{uid}{end}\n"));
            let (apk, version_code) = (Some(apk.into()), Some(code));
            assert_eq!(
                listed,
                [Package { name: name.into(), apk, version_code, uid: Some(uid), ..Package::default() }]
            );
        }
    }

    #[test]
    fn an_app_that_runs_as_termux_is_protected() {
        let listed = parse("package:a.plugin uid:10001\npackage:com.termux uid:10001\npackage:com.termuxx uid:10002");
        let seen: Vec<_> = listed.iter().map(|package| (package.is_protected, package.own_uid())).collect();
        assert_eq!(seen, [(true, None), (true, None), (false, Some(10002))]);
    }
}
