//! The owner's limits by app: `--apps` and `--deny-apps`.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::restrictions::union;

/// The apps that a caller is confined to, and those that it is kept from. Each is a package or an app's name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AppLimits {
    /// One list for each `--apps` that applies. An app must be in all of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed: Vec<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub denied: Vec<String>,
}

impl AppLimits {
    /// From the values of `--apps` and `--deny-apps`. An empty list means that the option was not given.
    pub fn new(apps: &[String], deny_apps: &[String]) -> Self {
        let trimmed = |names: &[String]| names.iter().map(|name| name.trim().to_owned()).collect::<Vec<_>>();
        Self { allowed: if apps.is_empty() { Vec::new() } else { vec![trimmed(apps)] }, denied: trimmed(deny_apps) }
    }

    pub fn is_empty(&self) -> bool {
        self.allowed.is_empty() && self.denied.is_empty()
    }

    /// Both limits at once: an app is open only if each leaves it open.
    pub fn and(&self, other: &Self) -> Self {
        Self { allowed: union(&self.allowed, &other.allowed), denied: union(&self.denied, &other.denied) }
    }
}

/// As the options that would set it.
impl fmt::Display for AppLimits {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let allowed = self.allowed.iter().map(|names| format!("--apps {}", names.join(",")));
        let denied = (!self.denied.is_empty()).then(|| format!("--deny-apps {}", self.denied.join(",")));
        formatter.write_str(&allowed.chain(denied).collect::<Vec<_>>().join(" "))
    }
}
