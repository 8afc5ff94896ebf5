//! The phone's screens as a small state machine, and the operations that `input`, `uiautomator` and the bridge share.

mod apps;
mod events;
mod form;
pub mod keys;
mod settings;
mod system;
mod touch;
mod view;
pub(crate) mod xml;

use serde::{Deserialize, Serialize};

pub use events::{Event, Input};
pub use form::{Field, Form};
pub use settings::{Language, SearchEntry, SettingsApp};
pub use touch::{Motion, Touch};
pub use view::{Rect, View, Window, WindowKind};
pub use xml::DumpOptions;

use crate::{Phone, State};

pub const LAUNCHER: &str = "com.android.launcher3";
pub const SYSTEM_UI: &str = "com.android.systemui";
pub const SETTINGS: &str = "com.android.settings";
pub const NOTES: &str = "com.example.notes";
pub const GAME: &str = "com.example.game";
pub const CRASHY: &str = "com.example.crashy";
pub const TERMUX: &str = "com.termux";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ui {
    pub awake: bool,
    /// The kind of lock screen, which comes up whenever the screen goes off.
    pub lock: Lock,
    pub locked: bool,
    pub shade_open: bool,
    pub keyboard_shown: bool,
    /// Open activities, the front one last. Under them lies the launcher.
    pub stack: Vec<Screen>,
    pub dialog: Option<Dialog>,
    /// Another app's floating window, such as a chat bubble, which takes the touches on it.
    pub overlay: Option<Rect>,
    /// The notifications that the shade draws, each as its title and text. The first has an icon in the status bar.
    pub shade_rows: Vec<[String; 2]>,
    /// The first of them floats over the app.
    pub heads_up: bool,
    /// What the keyboard offers above its keys.
    pub suggestion: Option<String>,
    pub clock: String,
    pub wifi: bool,
    pub bluetooth: bool,
    pub airplane_mode: bool,
    /// The slider in Settings, 0 to 100.
    pub brightness: u32,
    /// The rows of [`Screen::List`], and how many pixels it is scrolled.
    pub items: Vec<String>,
    pub scroll: i32,
    pub form: Form,
    /// What was typed or pasted into the game or the terminal, which have no field to read back.
    pub blind_text: String,
}

impl Default for Ui {
    fn default() -> Self {
        Self {
            awake: true,
            lock: Lock::Swipe,
            locked: false,
            shade_open: false,
            keyboard_shown: false,
            stack: Vec::new(),
            dialog: None,
            overlay: None,
            shade_rows: Vec::new(),
            heads_up: false,
            suggestion: None,
            clock: "9:41".into(),
            wifi: true,
            bluetooth: false,
            airplane_mode: false,
            brightness: 40,
            items: (1..=60).map(|number| format!("Item {number}")).collect(),
            scroll: 0,
            form: Form::default(),
            blind_text: String::new(),
        }
    }
}

impl Ui {
    /// The activity in front.
    pub fn screen(&self) -> &Screen {
        self.stack.last().unwrap_or(&Screen::Launcher)
    }

    pub fn sleep(&mut self) {
        (self.awake, self.locked) = (false, self.lock != Lock::None);
        (self.shade_open, self.keyboard_shown) = (false, false);
    }

    /// Unlocks, unless the lock wants a PIN.
    pub fn dismiss_lock(&mut self) {
        self.locked &= self.lock == Lock::Pin;
    }

    fn leave_screen(&mut self) {
        (self.shade_open, self.keyboard_shown, self.dialog, self.form.focus) = (false, false, None, None);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lock {
    None,
    Swipe,
    Pin,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Screen {
    Launcher,
    Recents,
    /// Switches, a slider, a way to the list and a button that opens a dialog.
    Settings,
    /// Settings' search.
    Search,
    List,
    /// What a row of the list opens.
    Item(String),
    Form,
    /// One surface and no other view.
    Game,
    /// Buttons that crash the app in Java, crash it in native code and freeze it.
    Crashy,
    Termux,
    /// Any other app, which shows one line of text.
    App {
        package: String,
        text: String,
    },
}

impl Screen {
    /// The screen that a package's launcher icon opens.
    pub fn main(package: &str) -> Self {
        match package {
            LAUNCHER => Self::Launcher,
            SETTINGS => Self::Settings,
            NOTES => Self::Form,
            GAME => Self::Game,
            CRASHY => Self::Crashy,
            TERMUX => Self::Termux,
            _ => Self::App { package: package.into(), text: "Welcome".into() },
        }
    }

    pub fn package(&self) -> &str {
        match self {
            Self::Launcher | Self::Recents => LAUNCHER,
            Self::Settings | Self::List | Self::Item(_) => SETTINGS,
            Self::Search => settings::SEARCH,
            Self::Form => NOTES,
            Self::Game => GAME,
            Self::Crashy => CRASHY,
            Self::Termux => TERMUX,
            Self::App { package, .. } => package,
        }
    }

    /// The activity's class, relative to its package.
    pub fn activity(&self) -> &'static str {
        match self {
            Self::Launcher | Self::Recents => ".uioverrides.QuickstepLauncher",
            Self::Settings => ".Settings",
            Self::List | Self::Item(_) => ".SubSettings",
            Self::Termux => ".app.TermuxActivity",
            _ => ".MainActivity",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialog {
    /// The front app's question, with Cancel and OK.
    Confirm { title: String, message: String },
    /// Android's request for a permission, on behalf of the front app.
    Permission,
    /// Android's "keeps stopping".
    Crashed { package: String },
    /// Android's "isn't responding".
    NotResponding { package: String },
}

impl State {
    /// Brings a screen to the front, starting its app if need be.
    pub fn open(&mut self, screen: Screen) {
        self.start_process(screen.package());
        self.ui.leave_screen();
        if screen == Screen::Search {
            (self.ui.form.focus, self.ui.keyboard_shown) = (Some(Field::Query), true);
            self.ui.form.set(Field::Query, "");
        }
        self.ui.stack.retain(|open| *open != screen && *open != Screen::Recents);
        match screen {
            Screen::Launcher => self.ui.stack.clear(),
            screen => self.ui.stack.push(screen),
        }
    }

    /// Ends a package's process and closes its screens.
    pub fn stop(&mut self, package: &str) {
        self.close_screens(package);
        self.hidden.iter_mut().for_each(|hidden| hidden.remove(package));
        if package == SETTINGS {
            self.ui.scroll = 0;
        }
        self.processes.remove(package);
    }

    pub(crate) fn close_screens(&mut self, package: &str) {
        if self.ui.screen().package() == package {
            self.ui.leave_screen();
        }
        self.ui.stack.retain(|screen| screen.package() != package);
    }

    /// The package and class of the activity in front.
    pub fn foreground(&self) -> (&str, &'static str) {
        match &self.replay {
            Some(replay) => (replay.package(), ".MainActivity"),
            None => (self.ui.screen().package(), self.ui.screen().activity()),
        }
    }

    fn dp(&self, dp: i32) -> i32 {
        dp * self.display.dpi() / 160
    }
}

impl Phone {
    /// Brings a screen to the front, taking its app from any other display.
    pub fn show(&self, screen: Screen) {
        if !self.on(0).state().hidden.is_empty() {
            self.on(0).change(|state| state.move_task(screen.package(), self.display));
        }
        self.change(|state| state.open(screen));
    }

    /// Every window on the display, the top one first.
    pub fn windows(&self) -> Vec<Window> {
        self.windows_of(&self.state())
    }

    /// The first view on the display with this [`View::name`].
    pub fn view(&self, name: &str) -> Option<View> {
        self.windows().iter().find_map(|window| window.root.find(&|view| view.name() == name).cloned())
    }

    pub(crate) fn windows_of(&self, state: &State) -> Vec<Window> {
        match self.replayed_xml(state) {
            Some(dump) => xml::parse(&String::from_utf8_lossy(&dump)).0,
            None => system::windows(state),
        }
    }
}
