//! The options that bound what a caller may do. A daemon's and a relay's add up: neither lifts the other's.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{AppLimits, Options};

/// A field that is `None` sets no bound of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Restrictions {
    pub disable: Vec<String>,
    pub confirm: Vec<String>,
    pub read_only: bool,
    pub dry_run: bool,
    #[serde(skip_serializing_if = "AppLimits::is_empty")]
    pub apps: AppLimits,
    /// The only files root that it will work in.
    pub files_root: Option<PathBuf>,
    /// The most that may be on, besides the toolsets that are on by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enable: Option<Vec<String>>,
    /// The apps that `--secure-apps` or `--apps` names, whose secure windows are open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secure_apps: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sms_per_hour: Option<u32>,
    /// Gives up the role of the owner's own command, which the Unix socket would otherwise carry.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub as_agent: bool,
}

impl Restrictions {
    /// Both at once. `enable` must name single tools in both.
    pub fn and(&self, other: &Self) -> Self {
        Self {
            disable: union(&self.disable, &other.disable),
            confirm: union(&self.confirm, &other.confirm),
            read_only: self.read_only || other.read_only,
            dry_run: self.dry_run || other.dry_run,
            apps: self.apps.and(&other.apps),
            files_root: self.files_root.clone().or_else(|| other.files_root.clone()),
            enable: intersection(&self.enable, &other.enable),
            secure_apps: intersection(&self.secure_apps, &other.secure_apps),
            sms_per_hour: self.sms_per_hour.into_iter().chain(other.sms_per_hour).min(),
            as_agent: self.as_agent || other.as_agent,
        }
    }
}

impl Options {
    /// The options that take rights away, which a relay sends along.
    pub fn restrictions(&self) -> Restrictions {
        let Self { disable, confirm, read_only, dry_run, app_limits, .. } = self.clone();
        Restrictions { disable, confirm, read_only, dry_run, apps: app_limits, ..Restrictions::default() }
    }

    /// Those, and the options that give rights: all that a daemon with these options allows.
    pub fn bounds(&self) -> Restrictions {
        Restrictions {
            files_root: self.files_root().ok(),
            enable: Some(self.enable.clone()),
            secure_apps: Some(union(&self.secure_apps, &self.app_limits.allowed.concat())),
            sms_per_hour: Some(self.sms_per_hour),
            ..self.restrictions()
        }
    }
}

pub(super) fn union<T: Clone + PartialEq>(first: &[T], second: &[T]) -> Vec<T> {
    first.iter().chain(second.iter().filter(|item| !first.contains(item))).cloned().collect()
}

fn intersection(first: &Option<Vec<String>>, second: &Option<Vec<String>>) -> Option<Vec<String>> {
    match (first, second) {
        (Some(first), Some(second)) => Some(first.iter().filter(|name| second.contains(name)).cloned().collect()),
        _ => first.clone().or_else(|| second.clone()),
    }
}
