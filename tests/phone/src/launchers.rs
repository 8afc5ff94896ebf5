//! The three ways from Termux to the shell user, and what the phone's owner has allowed.

mod wireless;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Phone, Store};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Launcher {
    Su,
    Rish,
    Adb,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Consent {
    /// Not installed. Termux's `su` script still exists, and says that it found no su.
    #[default]
    Absent,
    Granted,
    /// The owner said no; to adb the phone is unauthorized.
    Refused,
    /// A dialog is up: the launcher waits until this changes.
    Waiting,
    /// Shizuku is not running, or adb has no device.
    Stopped,
}

impl Phone {
    /// The serial under which the simulated adb lists the phone.
    pub const SERIAL: &str = "127.0.0.1:37123";

    pub fn set_launcher(&self, launcher: Launcher, consent: Consent) {
        self.launchers().change(|launchers| launchers.insert(launcher, consent));
        let path = self.prefix().join("bin").join(format!("{launcher:?}").to_lowercase());
        match (consent != Consent::Absent || launcher == Launcher::Su, path.exists()) {
            (true, false) => std::os::unix::fs::symlink(self.file("simulated-phone"), path).expect("link a launcher"),
            (false, true) => std::fs::remove_file(path).expect("remove a launcher"),
            _ => {}
        }
    }

    pub fn consent(&self, launcher: Launcher) -> Consent {
        self.launchers().get().get(&launcher).copied().unwrap_or_default()
    }

    fn launchers(&self) -> Store<BTreeMap<Launcher, Consent>> {
        self.store("launchers")
    }
}
