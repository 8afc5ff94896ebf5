//! The installed apps.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::ui::{CRASHY, GAME, LAUNCHER, NOTES, SETTINGS, SYSTEM_UI, TERMUX};
use crate::{CLOCK, CLOCK_ACTIONS, Phone, Screen, Store, Uid, apk};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Package {
    pub uid: u32,
    pub system: bool,
    pub version_code: u32,
    pub version_name: String,
    /// The class behind its launcher icon, if it has one.
    pub activity: Option<String>,
    /// It opens the links that start with one of these.
    pub links: Vec<String>,
    /// The actions and categories that it answers, besides those of its icon and its links.
    #[serde(default)]
    pub handles: Vec<String>,
    /// The runtime permissions that it asks for, by full name, and whether each is granted.
    pub permissions: BTreeMap<String, bool>,
    /// How often `pm clear` has wiped its data.
    pub times_cleared: u32,
}

impl Package {
    /// A user's app with a launcher icon, which asks for the camera and the location.
    pub fn new(name: &str, uid: u32) -> Self {
        let asked = ["CAMERA", "ACCESS_FINE_LOCATION"].map(|name| (format!("android.permission.{name}"), false));
        Self {
            uid,
            version_code: 1,
            version_name: "1.0".into(),
            activity: Some(Screen::main(name).activity().into()),
            permissions: asked.into(),
            ..Self::default()
        }
    }
}

/// Name, label, uid and whether it has a launcher icon. The platform's own are those under `com.android`.
const PREINSTALLED: [(&str, &str, u32, bool); 12] = [
    (SETTINGS, "Settings", 1000, true),
    (SYSTEM_UI, "System UI", 10120, false),
    (LAUNCHER, "Quickstep", 10121, false),
    ("com.android.chrome", "Chrome", 10130, true),
    (CLOCK, "Clock", 10131, false),
    (NOTES, "Notes", 10201, true),
    (GAME, "Game", 10202, true),
    (CRASHY, "Crashy", 10203, true),
    ("com.tencent.mm", "WeChat", 10204, true),
    ("moe.shizuku.privileged.api", "Shizuku", 10205, true),
    (TERMUX, "Termux", Uid::App.number(), true),
    ("com.termux.api", "Termux:API", Uid::App.number(), false),
];

impl Phone {
    pub fn packages(&self) -> Store<BTreeMap<String, Package>> {
        self.store("packages")
    }

    /// Where a package's APK lies. Its splits lie beside it.
    pub fn apk_path(&self, package: &str) -> PathBuf {
        self.root().join(format!("data/app/{package}-1/base.apk"))
    }

    /// The uid of an installed package; any other gets one that no package has.
    pub fn uid_of(&self, package: &str) -> u32 {
        self.packages().get().get(package).map_or(10_999, |package| package.uid)
    }

    /// Lets `write` put a package's APK in its place, in a folder that any real user may change later.
    pub(crate) fn place_apk(&self, package: &str, write: impl FnOnce(&Path) -> io::Result<()>) {
        let path = self.apk_path(package);
        let folder = path.parent().expect("an APK lies in a folder");
        if fs::create_dir(folder).is_ok() {
            fs::set_permissions(folder, Permissions::from_mode(0o777)).expect("open a folder to all users");
        }
        write(&path).and_then(|()| fs::set_permissions(&path, Permissions::from_mode(0o644))).expect("place an APK");
    }

    /// Installs an app without `pm`. `labels` are by locale; the default is under the empty one.
    pub fn add_app(&self, name: &str, package: Package, labels: &[(&str, &str)]) {
        self.write_apks(name, labels, &package);
        self.packages().change(|packages| packages.insert(name.into(), package));
    }

    /// As a store delivers an app: the default label in the base, and each other language in a split.
    fn write_apks(&self, name: &str, labels: &[(&str, &str)], package: &Package) {
        let manifest = apk::Manifest {
            package: name,
            version_code: package.version_code,
            version_name: &package.version_name,
            launcher: package.activity.as_deref().unwrap_or_default(),
            labels: &labels[..1],
        };
        self.place_apk(name, |path| fs::write(path, apk::build(&manifest)));
        for label in &labels[1..] {
            let split = self.apk_path(name).with_file_name(format!("split_config.{}.apk", label.0.replace('-', "_")));
            fs::write(split, apk::language_split(&manifest, &[*label])).expect("write a split");
        }
    }

    pub(crate) fn preinstall(&self) {
        let packages = PREINSTALLED.map(|(name, label, uid, has_icon)| {
            let mut package = Package { system: name.starts_with("com.android."), ..Package::new(name, uid) };
            package.activity = package.activity.filter(|_| has_icon);
            package.links = match label {
                "Chrome" => vec!["http://".into(), "https://".into()],
                "Notes" => vec!["notes://".into()],
                _ => Vec::new(),
            };
            package.handles = CLOCK_ACTIONS.iter().filter(|_| name == CLOCK).map(|action| (*action).into()).collect();
            let translations: &[_] = match label {
                "WeChat" => &[("zh-CN", "微信")],
                "Settings" => &[("de", "Einstellungen"), ("zh-CN", "设置")],
                _ => &[],
            };
            self.write_apks(name, &[&[("", label)], translations].concat(), &package);
            (name.to_owned(), package)
        });
        self.packages().set(packages.into());
    }
}
