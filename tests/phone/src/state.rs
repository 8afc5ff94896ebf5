//! What every command loads. Anything bulky has a file of its own.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::ui::{SettingsApp, Ui};
use crate::{Fault, HiddenDisplay, PixelFormat, Replay};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    /// The API level, which decides what commands accept and how they fail.
    pub api: u32,
    /// Properties that add to, or replace, those that `getprop` derives from the API level.
    pub properties: BTreeMap<String, String>,
    pub battery: Battery,
    /// The Wi-Fi network that is joined while `ui.wifi` is on.
    pub ssid: String,
    pub clipboard: String,
    /// When Android last took an app's write to the clipboard, since the Unix epoch.
    pub clipboard_written_ms: Option<u64>,
    /// What `pm grant com.termux` has given, by full name.
    pub termux_grants: BTreeSet<String>,
    /// The pid of each running package.
    pub processes: BTreeMap<String, u32>,
    pub last_pid: u32,
    /// Whether a crash brings up "keeps stopping", or the app only vanishes.
    pub crash_dialogs: bool,
    /// What `settings` holds, keyed as "system/font_scale".
    pub settings: BTreeMap<String, String>,
    pub display: Display,
    pub ui: Ui,
    pub hidden: Vec<HiddenDisplay>,
    pub last_display_id: u32,
    /// The display that `display` and `ui` describe: 0, but through [`crate::Phone::on`].
    #[serde(skip)]
    pub display_id: u32,
    /// For an app whose activity escaped from a hidden display, the package that started it.
    pub launched_from: BTreeMap<String, String>,
    pub settings_app: SettingsApp,
    /// Captured screens that are shown instead of `ui`.
    pub replay: Option<Replay>,
    /// Rises with each change of `display`, `ui` or `replay`, as accessibility events would report it.
    pub changes: u64,
    /// Each fault that is on, and how many more times it strikes (`None` for always).
    pub faults: BTreeMap<Fault, Option<u32>>,
}

impl Default for State {
    fn default() -> Self {
        let running = [("com.android.systemui", 1712), ("com.android.launcher3", 2140), ("com.termux", 3305)];
        Self {
            api: 34,
            properties: BTreeMap::new(),
            battery: Battery { level: 73, charging: false, temperature: 291, millivolts: 3987 },
            ssid: "Home network".into(),
            clipboard: String::new(),
            clipboard_written_ms: None,
            termux_grants: BTreeSet::new(),
            processes: running.into_iter().map(|(package, pid)| (package.to_owned(), pid)).collect(),
            last_pid: 4000,
            crash_dialogs: true,
            settings: BTreeMap::from([("system/accelerometer_rotation".into(), "1".into())]),
            display: Display::default(),
            ui: Ui::default(),
            hidden: Vec::new(),
            last_display_id: 1,
            display_id: 0,
            launched_from: BTreeMap::new(),
            settings_app: SettingsApp::default(),
            replay: None,
            changes: 0,
            faults: BTreeMap::new(),
        }
    }
}

impl State {
    /// The size of the screen as it is held now, which frames, bounds and touches all use.
    pub fn size(&self) -> (i32, i32) {
        self.display.turned(self.display.override_size.unwrap_or((self.display.width, self.display.height)))
    }

    /// An app's write to the clipboard.
    pub fn write_clipboard(&mut self, text: String) {
        if !self.take_fault(Fault::ClipboardWriteLost) {
            (self.clipboard, self.clipboard_written_ms) = (text, Some(crate::now_ms()));
        }
    }

    /// The package's pid, starting its process if need be.
    pub fn start_process(&mut self, package: &str) -> u32 {
        *self.processes.entry(package.to_owned()).or_insert_with(|| {
            self.last_pid += 37;
            self.last_pid
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Battery {
    /// Percent.
    pub level: u32,
    /// Plugged into a wall charger.
    pub charging: bool,
    /// Tenths of a degree Celsius.
    pub temperature: i32,
    pub millivolts: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Display {
    /// The panel's pixels, in its natural orientation.
    pub width: i32,
    pub height: i32,
    pub density: i32,
    /// Quarter turns, 0 to 3.
    pub rotation: u8,
    pub override_size: Option<(i32, i32)>,
    pub override_density: Option<i32>,
    pub pixel_format: PixelFormat,
    /// Adds a second panel, which is off, is listed first, and is what `screencap` takes without `-d`.
    pub foldable: bool,
    /// Draws text and switches for a reader, in place of the coloured boxes that tests can check by the pixel.
    pub legible: bool,
}

impl Default for Display {
    fn default() -> Self {
        Self {
            width: 1080,
            height: 2400,
            density: 420,
            rotation: 0,
            override_size: None,
            override_density: None,
            pixel_format: PixelFormat::Rgba8888,
            foldable: false,
            legible: false,
        }
    }
}

impl Display {
    /// The physical id of the panel in use.
    pub const LIT: u64 = 4_619_827_551_948_147_201;
    /// The physical id and size of a foldable's other panel.
    pub const DARK: u64 = 4_619_827_259_835_644_672;
    pub const DARK_SIZE: (i32, i32) = (1840, 2208);

    /// Physical ids, in SurfaceFlinger's order.
    pub fn panels(&self) -> &'static [u64] {
        if self.foldable { &[Self::DARK, Self::LIT] } else { &[Self::LIT] }
    }

    pub fn dpi(&self) -> i32 {
        self.override_density.unwrap_or(self.density)
    }

    pub(crate) fn turned(&self, (width, height): (i32, i32)) -> (i32, i32) {
        if self.rotation % 2 == 1 { (height, width) } else { (width, height) }
    }
}
