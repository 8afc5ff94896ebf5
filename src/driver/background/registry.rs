//! Which token has which hidden display, and when one goes.
//!
//! A token stays in the background until it asks to leave, even once its display is gone, so that no call meant for
//! that display reaches the owner's. An empty file for each such token carries that over a restart.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use serde::Serialize;
use tokio::sync::OwnedMutexGuard;

use super::Background;
use crate::android::bridge::Bridge;
use crate::driver::Driver;
use crate::error::{Result, bail};
use crate::state::Home;
use crate::state::tokens::TokenId;

const FILE_PREFIX: &str = "background-";
const MOST_DISPLAYS: usize = 2;
const IDLE: Duration = Duration::from_secs(600);
/// Another process revokes a token, so only a look can tell.
const BETWEEN_CHECKS: Duration = Duration::from_secs(5);

pub(in crate::driver) struct Registry {
    pub works_while_locked: bool,
    home: Home,
    by_token: Mutex<HashMap<Holder, Arc<Background>>>,
    /// Held from counting the displays until the new one is among them.
    pub(super) opening: tokio::sync::Mutex<()>,
    /// By package, for each app that is being started.
    starting: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
}

/// A token, as `name@id`. A name alone would pass a revoked token's display on to the next token of that name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Holder(String);

impl Holder {
    pub fn new(name: &str, id: Option<&TokenId>) -> Self {
        Self(id.map_or_else(|| name.to_owned(), |id| format!("{name}@{}", id.short())))
    }

    fn name(&self) -> &str {
        self.0.split_once('@').map_or(&self.0, |(name, _)| name)
    }

    fn file(&self) -> String {
        format!("{FILE_PREFIX}{}", self.0)
    }
}

#[derive(Serialize)]
pub struct OpenBackground {
    pub token: String,
    /// The package in front at the last look.
    pub app: Option<String>,
}

impl Driver {
    /// The hidden displays that exist.
    pub fn backgrounds(&self) -> Vec<OpenBackground> {
        let open = self.registry.open().into_iter();
        open.map(|(token, background)| OpenBackground {
            token: token.name().into(),
            app: background.history().in_front.clone(),
        })
        .collect()
    }
}

impl Registry {
    pub fn new(home: Home, bridge: &Bridge, works_while_locked: bool) -> Self {
        let files = home.names_starting(FILE_PREFIX);
        let names = files.iter().filter_map(|file| file.strip_prefix(FILE_PREFIX));
        let by_token = names.map(|name| (Holder(name.to_owned()), Background::new(bridge.lost_display()))).collect();
        Self {
            works_while_locked,
            home,
            by_token: Mutex::new(by_token),
            opening: tokio::sync::Mutex::default(),
            starting: Mutex::default(),
        }
    }

    /// Android's ids of those that exist.
    pub fn ids(&self) -> Vec<u32> {
        self.open().iter().map(|(_, background)| background.bridge.display()).collect()
    }

    pub(super) fn of(&self, token: &Holder) -> Option<Arc<Background>> {
        self.by_token().get(token).cloned()
    }

    /// The display that exists for a token of this name.
    pub(super) fn named(&self, name: &str) -> Option<Arc<Background>> {
        self.open().into_iter().find(|(holder, _)| holder.name() == name).map(|(_, background)| background)
    }

    /// Puts a token in the background, with no display if it has none.
    pub(super) fn enter(&self, token: &Holder, bridge: &Bridge) -> Result<()> {
        self.by_token().entry(token.clone()).or_insert_with(|| Background::new(bridge.lost_display()));
        self.home.open(&token.file()).map(drop)
    }

    pub(super) async fn lock_app(&self, package: &str) -> OwnedMutexGuard<()> {
        let lock = {
            let mut starting = self.starting.lock().unwrap_or_else(PoisonError::into_inner);
            starting.retain(|_, lock| lock.strong_count() > 0);
            let lock = starting.get(package).and_then(Weak::upgrade).unwrap_or_default();
            starting.insert(package.into(), Arc::downgrade(&lock));
            lock
        };
        lock.lock_owned().await
    }

    pub(super) fn has_app(&self, package: &str) -> bool {
        self.open().iter().any(|(_, background)| background.history().apps.contains(package))
    }

    pub(super) fn check_room(&self, token: &Holder) -> Result<()> {
        if self.open().iter().filter(|(holder, _)| holder != token).count() >= MOST_DISPLAYS {
            bail!("Other agents have both hidden displays, so nothing was opened. Try again when one has finished.");
        }
        Ok(())
    }

    /// Gives a token a display, and closes that once it is idle or the token has ended.
    pub(super) fn add(
        &self,
        token: &Holder,
        background: Arc<Background>,
        is_revoked: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Result<()> {
        self.home.open(&token.file())?;
        self.by_token().insert(token.clone(), background.clone());
        tokio::spawn(async move {
            let until_ended = async {
                while !is_revoked() && !background.bridge.is_display_gone() {
                    tokio::time::sleep(BETWEEN_CHECKS).await;
                }
            };
            tokio::select! {
                () = until_idle(IDLE, || background.history().last_used) => {}
                () = until_ended => {}
            }
            background.bridge.close_display().await;
        });
        Ok(())
    }

    /// Closes a token's display, and returns the token to the main one.
    pub(super) async fn remove(&self, token: &Holder) -> Result<()> {
        self.home.remove(&token.file())?;
        let removed = self.by_token().remove(token);
        if let Some(background) = removed {
            background.bridge.close_display().await;
        }
        Ok(())
    }

    fn open(&self) -> Vec<(Holder, Arc<Background>)> {
        let all = self.by_token();
        let open = all.iter().filter(|(_, background)| !background.bridge.is_display_gone());
        open.map(|(token, background)| (token.clone(), background.clone())).collect()
    }

    fn by_token(&self) -> MutexGuard<'_, HashMap<Holder, Arc<Background>>> {
        self.by_token.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn until_idle(limit: Duration, last_used: impl Fn() -> tokio::time::Instant) {
    while last_used().elapsed() < limit {
        tokio::time::sleep_until(last_used() + limit).await;
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use tokio::time::{Instant, sleep};

    use super::*;

    #[tokio::test]
    async fn idle_time_counts_from_the_last_use() {
        let (limit, used) = (Duration::from_millis(60), Cell::new(Instant::now()));
        let idle = async {
            until_idle(limit, || used.get()).await;
            used.get().elapsed()
        };
        let uses = async {
            sleep(limit / 2).await;
            used.set(Instant::now());
        };
        assert!(tokio::join!(idle, uses).0 >= limit);
    }
}
