//! The way to shell rights that asks the least of this phone's owner.

use super::ShellRights;
use super::launcher::Launcher;
use super::record::Record;

/// Android 11.
pub const WIRELESS_FROM: u32 = 30;

#[derive(Clone, Copy, PartialEq)]
pub enum RightsRoute {
    Root,
    Shizuku,
    /// It is paired already.
    SwitchOnWireless,
    Pair,
    Laptop,
}

impl ShellRights {
    /// For a daemon whose search has failed. `None` if the owner wants it to have no rights.
    pub fn shortest_route(&self, api_level: Option<u32>) -> Option<RightsRoute> {
        self.check_allowed().ok()?;
        let record = Record::read(&self.home).ok().filter(|record| !record.stopped)?;
        let is_allowed = |launcher| Launcher::allowed_by(self.privilege).contains(&launcher);
        // Termux always has an su, so only a refusal shows that the phone is rooted.
        Some(if is_allowed(Launcher::Su) && record.refused.contains(&Launcher::Su) {
            RightsRoute::Root
        } else if self.is_paired() {
            RightsRoute::SwitchOnWireless
        } else if is_allowed(Launcher::Rish) && Launcher::Rish.program(&self.paths).is_some() {
            RightsRoute::Shizuku
        } else if self.may_use_wireless() && api_level >= Some(WIRELESS_FROM) {
            RightsRoute::Pair
        } else {
            RightsRoute::Laptop
        })
    }
}
