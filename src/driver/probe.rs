//! Harmless trials of each route, for `doctor`.

use super::Driver;
use crate::android::{input, screencap};
use crate::error::{Result, bail};
use crate::screen::frame::Framing;

/// `KEYCODE_UNKNOWN`: it needs the right to inject, and no app acts on it.
const NO_KEY: u16 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Bridge,
    Stock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    Tree,
    Screenshot,
    Input,
}

impl Driver {
    /// Says in a few words what came of it. It never falls back to the other route.
    pub async fn probe(&self, route: Route, probe: Probe) -> Result<String> {
        match probe {
            Probe::Tree => {
                let tree = match route {
                    Route::Bridge => self.tree_by_bridge().await?.0,
                    Route::Stock => self.tree_by_command().await?,
                };
                if tree.nodes().is_empty() {
                    bail!("No window was reported. Turn the screen on and try again.");
                }
                Ok(format!("{} nodes", tree.nodes().len()))
            }
            Probe::Screenshot => {
                let canvas = match route {
                    Route::Bridge => self.frame_by_bridge(Framing::default()).await?,
                    Route::Stock => screencap::capture(&self.exec, self.display().await?, Framing::default()).await?,
                };
                Ok(canvas.source().to_string())
            }
            Probe::Input => {
                match route {
                    Route::Bridge => self.bridge.key(NO_KEY, 0).await.map(drop)?,
                    Route::Stock => input::press(&self.exec, [NO_KEY]).await?,
                }
                Ok("a key was accepted".into())
            }
        }
    }
}
