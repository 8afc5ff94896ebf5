//! Intents, as `am` and `cmd package` take them.

mod link;

pub use link::Link;

/// NEW_TASK and RESET_TASK_IF_NEEDED, as a launcher sets them, so that a running app comes back as it was left.
const LAUNCHER_FLAGS: &str = "0x10200000";

#[derive(Clone)]
pub enum Intent {
    /// An entry of the launcher, as `package/class`, or all of them.
    Launcher(Option<String>),
    /// With no package, it reaches only what a web page's link could.
    View { link: Link, package: Option<String> },
    /// `options` are further arguments of `am`.
    Action { action: &'static str, options: Vec<String> },
}

impl Intent {
    pub(super) fn args(&self) -> Vec<&str> {
        match self {
            Self::Launcher(component) => {
                let mut args = vec!["-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER"];
                args.extend(component.iter().flat_map(|component| ["-f", LAUNCHER_FLAGS, "-n", component]));
                args
            }
            Self::View { link, package } => {
                let reach = package.as_deref().map_or(["-c", "android.intent.category.BROWSABLE"], |name| ["-p", name]);
                [["-a", "android.intent.action.VIEW"], ["-d", link.as_str()], reach].concat()
            }
            Self::Action { action, options } => {
                ["-a", action].into_iter().chain(options.iter().map(|it| &**it)).collect()
            }
        }
    }
}
