//! Going to the background, opening apps there, and coming back.

use std::collections::BTreeSet;

use tokio::sync::OwnedMutexGuard;

use super::{Background, check_open};
use crate::android::bridge::{MAIN_DISPLAY, NewDisplay};
use crate::android::window::{self, Role, Status, Window};
use crate::android::{getprop, tasks};
use crate::driver::snapshot::Depth;
use crate::driver::{Action, Report, ScreenCall};
use crate::error::{Because, Error, Result, bail};

/// Before Android 14 a display cannot have a focus of its own (`DisplayContent.findFocusedWindowIfNeeded`).
pub const BACKGROUND_FROM: u32 = 34;

impl ScreenCall {
    /// Keeps the token's calls off the main display from now on, whether or not it gets a hidden one.
    pub fn enter_background(&self) -> Result<()> {
        self.driver.registry.enter(&self.holder, &self.driver.bridge)
    }

    /// Refuses as [`Self::in_background`] would, and does nothing. Call it on the main display.
    pub async fn may_go_to_background(&self) -> Result<NewDisplay> {
        let driver = &self.driver;
        if self.access.is_console {
            bail!("The console has no hidden display of its own. Leave out background.");
        }
        if getprop::properties(&driver.exec).await?.api_level().is_none_or(|level| level < BACKGROUND_FROM) {
            bail!(
                "Nothing was opened: the background needs Android 14. Before that, a second display takes the focus \
                 and the keyboard from the owner. Leave out background to use the owner's screen."
            );
        }
        driver.registry.check_room(&self.holder)?;
        driver.recheck_lock().await;
        let snapshot = self.snapshot(Depth::Glance).await;
        snapshot.status_error.map_or(Ok(()), Err)?;
        if snapshot.mark.is_none() {
            bail!("Nothing was opened: the background needs the bridge, and the screen is on {}.", driver.route());
        }
        let (status, always_unlocked) = (snapshot.status, driver.registry.works_while_locked);
        if !always_unlocked {
            check_open(&status)?;
        }
        let Some(((width, height), density)) = status.size.zip(status.density) else {
            bail!("Nothing was opened: Android did not tell the screen's size. Run `android-mcpd doctor`.");
        };
        // The main display's own, so that an app is not rebuilt when it moves between the two.
        let size = if status.rotation.is_some_and(|turn| turn % 180 != 0) { (height, width) } else { (width, height) };
        Ok(NewDisplay { size, density, always_unlocked })
    }

    /// Runs `work` on the token's hidden display, which is made if need be. Call it on the main display. If the work
    /// fails, a display that was made for it is closed, and the token stays in the background.
    pub async fn in_background<T, F: Future<Output = Result<T>>>(
        &self,
        wanted: NewDisplay,
        is_revoked: impl Fn() -> bool + Send + Sync + 'static,
        work: impl FnOnce(Self) -> F,
    ) -> Result<T> {
        let (driver, registry) = (&self.driver, &self.driver.registry);
        let opening = registry.opening.lock().await;
        if let Some(background) = registry.of(&self.holder).filter(|background| !background.bridge.is_display_gone()) {
            drop(opening);
            return work(Self { driver: driver.on(background), ..self.clone() }).await;
        }
        registry.check_room(&self.holder)?;
        let bridge = driver.bridge.open_display(wanted).await.map_err(Error::from);
        let bridge = bridge.because("Nothing was opened, since there is no hidden display")?;
        let background = Background::new(bridge.clone());
        let added = registry.add(&self.holder, background.clone(), is_revoked);
        drop(opening);
        self.end_turn();
        let result = match added {
            Ok(()) => work(Self { driver: driver.on(background), ..self.clone() }).await,
            Err(error) => Err(error),
        };
        if result.is_err() {
            bridge.close_display().await;
        }
        result
    }

    /// Refuses to take an app from the owner, or from another agent's hidden display.
    pub async fn check_not_in_use(&self, package: &str) -> Result<()> {
        let status = window::status(&self.driver.exec).await?;
        refuse_on(&self.others_displays(), &status, package)?;
        let hidden = self.driver.registry.ids();
        if status.showing().any(|window| is_activity_of(window, package) && !hidden.contains(&window.display)) {
            bail!("The owner has {package} on their screen, so nothing was done. Try again once they have left it.");
        }
        Ok(())
    }

    /// Refuses to start or end an app that is not this caller's to take. On the main display, that is only one on
    /// another agent's hidden display, and the owner at the console may take that too.
    pub async fn check_may_take(&self, package: &str) -> Result<()> {
        if self.driver.is_background() {
            return self.check_not_in_use(package).await;
        }
        let others = self.others_displays();
        if others.is_empty() || self.access.is_console {
            return Ok(());
        }
        refuse_on(&others, &window::status(&self.driver.exec).await?, package)
    }

    /// As [`Self::check_may_take`], and nobody else starts the app until the guard is dropped.
    pub async fn take_app(&self, package: &str) -> Result<OwnedMutexGuard<()>> {
        let guard = self.driver.registry.lock_app(package).await;
        self.check_may_take(package).await.map(|()| guard)
    }

    fn others_displays(&self) -> Vec<u32> {
        let registry = &self.driver.registry;
        let own = registry.of(&self.holder).map(|background| background.bridge.display());
        registry.ids().into_iter().filter(|id| Some(*id) != own).collect()
    }

    /// The packages that have an activity on this hidden display, if Android tells.
    pub async fn apps_here(&self) -> BTreeSet<String> {
        if self.driver.check_display().is_err() {
            return BTreeSet::new();
        }
        let windows = self.driver.window_status().await.unwrap_or_default().windows;
        windows.into_iter().filter(|window| window.role == Role::Activity).map(|window| window.package).collect()
    }

    /// Starts an app on this hidden display with `start`, which is told whether the app is there already. Also says
    /// whether it came up on the main display, and had to be fetched from there.
    pub async fn start_here<T, F: Future<Output = Result<T>>>(
        &self,
        package: &str,
        start: impl FnOnce(bool) -> F,
    ) -> Result<(T, bool)> {
        let (driver, display) = (&self.driver, self.driver.display_id());
        let is_here = task_of(&driver.window_status().await?, package).is_some();
        if let Some(background) = &driver.background {
            background.history().apps.insert(package.into());
        }
        let started = start(is_here).await?;
        // If this fails, so does the look that follows, and that says why.
        let status = driver.window_status().await.unwrap_or_default();
        let stray = status.top_activity_on(MAIN_DISPLAY).filter(|window| window.package == package);
        let is_fetched = match stray.and_then(|window| window.task) {
            Some(task) => tasks::move_to(&driver.exec, task, display).await.is_ok(),
            None => false,
        };
        Ok((started, is_fetched))
    }

    /// Moves an app from this hidden display to the main one. False if it is not here.
    pub async fn hand_over(&self, package: &str) -> Result<bool> {
        if self.driver.check_display().is_err() {
            return Ok(false);
        }
        let Some(task) = task_of(&self.driver.window_status().await?, package) else { return Ok(false) };
        tasks::move_to(&self.driver.exec, task, MAIN_DISPLAY).await.map(|()| true)
    }

    /// Closes the token's hidden display with the apps on it, and returns the token to the main one.
    pub async fn leave_background(&self) -> Result<()> {
        self.driver.registry.remove(&self.holder).await
    }

    pub(in crate::driver) async fn end_background(&self) -> Result<Action> {
        if !self.driver.is_background() || self.access.is_console {
            bail!("You are not in the background, so nothing was done.");
        }
        let (call, acting) = (self.clone(), self.queue().await?);
        let run = async move {
            let _acting = acting;
            call.leave_background().await?;
            Ok(Report::default().headed("Closed the hidden display. Your calls now go to the owner's screen."))
        };
        Ok(Action { summary: "close the hidden display and the apps on it".into(), run: Box::pin(run) })
    }
}

fn is_activity_of(window: &Window, package: &str) -> bool {
    window.role == Role::Activity && window.package == package
}

/// An app that lies under another counts too: its agent may come back to it.
fn refuse_on(displays: &[u32], status: &Status, package: &str) -> Result<()> {
    if status.windows.iter().any(|window| is_activity_of(window, package) && displays.contains(&window.display)) {
        bail!(
            "Another agent has {package} on its hidden display, so nothing was done. Try again once it has finished."
        );
    }
    Ok(())
}

fn task_of(status: &Status, package: &str) -> Option<u32> {
    status.windows.iter().find(|window| is_activity_of(window, package))?.task
}
