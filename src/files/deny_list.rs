//! What stays out of reach even when the root holds it: the daemon's secrets, and whatever gets run at start-up.
//! Otherwise the file tools would be a way to a token, or to a shell.

use std::path::{Path, PathBuf};

use crate::state::{Home, Options, Paths};

const UNDER_HOME: [&str; 19] = [
    ".termux",
    ".shortcuts",
    ".ssh",
    ".android",
    ".config/fish",
    ".profile",
    ".bashrc",
    ".bash_profile",
    ".bash_login",
    ".bash_logout",
    ".zshenv",
    ".zshrc",
    ".zprofile",
    ".zlogin",
    ".gitconfig",
    "bin/termux-url-opener",
    "bin/termux-file-editor",
    "rish",
    "rish_shizuku.dex",
];
const UNDER_PREFIX: [&str; 6] = ["bin", "etc", "lib", "libexec", "share/termux-services", "var/service"];

/// Paths are compared in one letter case, as shared storage compares them.
pub struct DenyList {
    places: Vec<PathBuf>,
    /// Folders in which every entry whose name starts so is denied.
    families: Vec<(PathBuf, &'static str)>,
}

impl DenyList {
    pub fn new(root: &Path, options: &Options, home: &Home, paths: &Paths) -> Self {
        let user_home = std::env::home_dir().unwrap_or_else(|| home.folder().into());
        let own =
            [options.config.clone(), options.tls_cert.clone(), options.tls_key.clone(), std::env::current_exe().ok()];
        let always = own.into_iter().flatten().chain([home.folder().into()]);
        let always = always
            .chain(UNDER_HOME.map(|name| user_home.join(name)))
            .chain(UNDER_PREFIX.map(|name| paths.prefix.join(name)));

        // These wider areas give way to an owner who put the root inside one.
        let root = folded(root);
        let areas = [paths.prefix.clone(), paths.temp_dir.clone(), user_home.join("bin")];
        let areas = areas.iter().map(|area| resolved(area)).filter(|area| !root.starts_with(area));
        let mut families = vec![(resolved(&user_home), "."), (resolved(&paths.shell_tmp), "android-mcpd")];
        families.retain(|family| !is_in_family(&root, family));

        // A place that is a link is denied where it stands and where it leads.
        let both = |place: PathBuf| {
            [
                resolved(place.parent().unwrap_or(&place))
                    .join(folded(Path::new(place.file_name().unwrap_or_default()))),
                resolved(&place),
            ]
        };
        let mut places: Vec<_> = always.flat_map(both).chain(areas).collect();
        places.retain(|place| place.starts_with(&root) || root.starts_with(place));
        families.retain(|(folder, _)| folder.starts_with(&root));
        Self { places, families }
    }

    /// `path` is absolute and holds no link.
    pub fn covers(&self, path: &Path) -> bool {
        if self.places.is_empty() && self.families.is_empty() {
            return false;
        }
        let path = folded(path);
        self.places.iter().any(|place| path.starts_with(place))
            || self.families.iter().any(|family| is_in_family(&path, family))
    }

    pub fn covers_part_of(&self, folder: &Path) -> bool {
        let folder = folded(folder);
        self.places.iter().chain(self.families.iter().map(|(parent, _)| parent)).any(|place| place.starts_with(&folder))
    }
}

fn is_in_family(path: &Path, (folder, start): &(PathBuf, &str)) -> bool {
    path.strip_prefix(folder).is_ok_and(|rest| rest.as_os_str().as_encoded_bytes().starts_with(start.as_bytes()))
}

fn folded(path: &Path) -> PathBuf {
    path.to_string_lossy().to_uppercase().to_lowercase().into()
}

/// With links followed as far as the path exists.
fn resolved(path: &Path) -> PathBuf {
    let real = path.ancestors().find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)));
    folded(&real.unwrap_or_else(|| path.into()))
}
