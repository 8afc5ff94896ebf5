//! Keeps input off the lock screen, and protected apps from those who may not use them.
//!
//! Whoever can type into Termux, Shizuku or a root manager has a shell, whatever toolsets are off.

use super::ScreenCall;
use super::snapshot::{Depth, Snapshot};
use crate::android::pm::is_protected;
use crate::error::{Error, Result, bail};
use crate::screen::{Node, Point, WindowKind};

impl Snapshot {
    pub fn check_unlocked(&self) -> Result<()> {
        self.check_known()?;
        if self.is_off() {
            bail!("The screen is off, so nothing was done. Use perform_system_action with WAKE.");
        }
        if self.is_locked() {
            bail!(
                "The phone is locked, so nothing was done. perform_system_action with WAKE opens a lock that has no \
                 PIN; any other, the owner must open."
            );
        }
        Ok(())
    }

    /// Nothing can be ruled out of a screen whose windows are unknown.
    fn check_known(&self) -> Result<()> {
        self.status_error.clone().map_or(Ok(()), Err)
    }

    /// A protected app that has a window on the screen.
    pub fn protected_in_view(&self) -> Option<&str> {
        let in_tree = self.screen.windows().iter().map(|window| &window.package);
        let Snapshot { status, .. } = self;
        in_tree.chain(&status.showing).chain(&status.focus).map(String::as_str).find(|package| is_protected(package))
    }

    /// Whether the app in focus is of a kind that draws the recent apps.
    fn may_be_recents(&self) -> bool {
        let is_home = |package: &str| ["launcher", "home", "systemui"].iter().any(|part| package.contains(part));
        self.status.focus.as_deref().is_some_and(is_home) && !self.is_off() && !self.is_locked()
    }

    /// Among the recent apps, a thumbnail of the terminal is the launcher's own. Its card is named as its icon is,
    /// and is far taller.
    fn may_show_terminal_card(&self) -> bool {
        let height = self.screen.size().map_or(0, |(_, height)| height as i32);
        let is_card = |node: &Node| node.description.contains("Termux") && node.bounds.height() > height / 5;
        self.may_be_recents() && (!self.has_tree || self.screen.tree().nodes().iter().any(is_card))
    }

    /// A protected app that keys would, or might, go to.
    fn protected_in_focus(&self) -> Option<&str> {
        let Some(focus) = self.status.focus.as_deref() else { return self.protected_in_view() };
        let active = self.screen.windows().iter().filter(|window| window.active).map(|window| window.package.as_str());
        active.chain([focus]).find(|package| is_protected(package))
    }

    /// A protected app that a touch here would, or might, reach.
    fn protected_at(&self, point: Point) -> Option<&str> {
        let in_view = self.protected_in_view()?;
        // A dump that names no windows holds only the one in use, and says nothing of what floats over it.
        match self.screen.window_at(point).filter(|window| window.id.is_some() && !window.package.is_empty()) {
            Some(window) if is_protected(&window.package) => Some(&window.package),
            Some(window) if window.kind == WindowKind::Keyboard => self.protected_in_focus(),
            Some(_) => None,
            None => Some(in_view),
        }
    }
}

impl ScreenCall {
    pub(super) fn check_touch(&self, snapshot: &Snapshot, points: &[Point]) -> Result<()> {
        snapshot.check_unlocked()?;
        self.keep_from(points.iter().find_map(|point| snapshot.protected_at(*point)))
    }

    pub(super) fn check_keys(&self, snapshot: &Snapshot) -> Result<()> {
        snapshot.check_unlocked()?;
        self.keep_from(snapshot.protected_in_focus())
    }

    /// Refuses a limited token a picture that would show a protected app.
    pub(super) async fn check_picture(&self) -> Result<()> {
        if self.access.is_owner {
            return Ok(());
        }
        let mut snapshot = self.snapshot(Depth::Glance).await;
        if !snapshot.has_tree && snapshot.may_be_recents() {
            snapshot = self.snapshot(Depth::Tree).await;
        }
        snapshot.check_known()?;
        if snapshot.may_show_terminal_card() {
            bail!("Termux may be among the recent apps shown, and only the owner's token may see it. Use get_ui_dump.");
        }
        match snapshot.protected_in_view() {
            Some(package) => bail!(
                "{package} is on the screen, and only the owner's token may see it. Leave it with HOME, then look again."
            ),
            None => Ok(()),
        }
    }

    fn keep_from(&self, protected: Option<&str>) -> Result<()> {
        let refusal = |package| {
            Error::new(format!(
                "{package} takes no input unless the shell toolset is on, since it would give a shell. Nothing was \
                 done; leave it with HOME or launch_app."
            ))
        };
        protected.filter(|_| !self.access.touches_protected).map(refusal).map_or(Ok(()), Err)
    }
}
