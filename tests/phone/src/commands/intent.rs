//! Intents as `am` and `pm` take them, and the activities that they resolve to.

use std::fmt;

use super::value_of;
use crate::Phone;

pub(super) struct Intent<'a> {
    pub action: Option<&'a str>,
    pub data: Option<&'a str>,
    pub component: Option<&'a str>,
    pub package: Option<&'a str>,
}

impl<'a> Intent<'a> {
    pub fn parse(args: &[&'a str]) -> Self {
        // A last argument that is no option's value is a link, a component or a package.
        let takes_value = |option: &str| {
            option == "--user" || option == "--display" || (option.len() == 2 && !["-W", "-S"].contains(&option))
        };
        let bare = match args {
            [.., option, _] if takes_value(option) => None,
            _ => args.last().copied().filter(|last| !last.starts_with('-')),
        };
        let (link, name) = if bare.is_some_and(|bare| bare.contains(':')) { (bare, None) } else { (None, bare) };
        Self {
            action: value_of(args, "-a"),
            data: value_of(args, "-d").or(link),
            component: value_of(args, "-n").or(name.filter(|name| name.contains('/'))),
            package: value_of(args, "-p").or(name.filter(|name| !name.contains('/'))),
        }
    }

    /// The package and class of each activity that it matches.
    pub fn resolve(&self, phone: &Phone) -> Vec<(String, String)> {
        let matches = phone.packages().get().into_iter().filter_map(|(name, package)| {
            let class = package.activity?;
            let wanted = match (self.component, self.data) {
                (Some(given), _) => given == format!("{name}/{class}") || given == format!("{name}/{name}{class}"),
                _ if self.package.is_some_and(|only| only != name) => false,
                (None, Some(link)) => package.links.iter().any(|start| link.starts_with(start)),
                (None, None) => match self.action {
                    Some("android.settings.SETTINGS" | "android.settings.APPLICATION_DEVELOPMENT_SETTINGS") => {
                        name == crate::ui::SETTINGS
                    }
                    action => action.is_none_or(|action| action == "android.intent.action.MAIN"),
                },
            };
            wanted.then_some((name, class))
        });
        matches.collect()
    }
}

impl fmt::Display for Intent<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let parts = [("act", self.action), ("dat", self.data), ("pkg", self.package), ("cmp", self.component)];
        let parts = parts.into_iter().filter_map(|(name, value)| Some(format!("{name}={} ", value?)));
        write!(out, "Intent {{ {}}}", String::from_iter(parts))
    }
}
