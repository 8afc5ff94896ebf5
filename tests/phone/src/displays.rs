//! Hidden displays, which the bridge makes. Each has its own activities and focus; the apps' data is the phone's.

use std::mem::{swap, take};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::ui::Ui;
use crate::{Dialog, Display, Fault, Field, Screen, State};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HiddenDisplay {
    pub id: u32,
    /// The process that made it, with which it goes.
    pub pid: u32,
    pub display: Display,
    /// Otherwise it sleeps and locks with the phone.
    pub always_unlocked: bool,
    /// Its activities, the front one last. No launcher lies under them.
    pub stack: Vec<Screen>,
    pub dialog: Option<Dialog>,
    pub focus: Option<Field>,
    pub selection: Range<usize>,
    pub changes: u64,
}

impl HiddenDisplay {
    fn exchange(&mut self, state: &mut State) {
        swap(&mut self.display, &mut state.display);
        swap(&mut self.stack, &mut state.ui.stack);
        swap(&mut self.dialog, &mut state.ui.dialog);
        swap(&mut self.focus, &mut state.ui.form.focus);
        swap(&mut self.selection, &mut state.ui.form.selection);
        swap(&mut self.changes, &mut state.changes);
    }

    /// Closes an app's activities.
    pub(crate) fn remove(&mut self, package: &str) {
        if self.stack.last().is_some_and(|screen| screen.package() == package) {
            (self.dialog, self.focus) = (None, None);
            self.changes += 1;
        }
        self.stack.retain(|screen| screen.package() != package);
    }
}

impl State {
    pub(crate) fn drop_orphaned_displays(&mut self) {
        // SAFETY: kill takes no pointer, and signal 0 only asks.
        let lives = |pid: u32| unsafe { libc::kill(pid.cast_signed(), 0) } == 0;
        let is_foreign = || std::io::Error::last_os_error().raw_os_error() == Some(libc::EPERM);
        self.hidden.retain(|hidden| lives(hidden.pid) || is_foreign());
    }

    /// Runs `work` with that display in the main one's place. On one that is gone, it finds no window.
    pub(crate) fn on_display<R>(&mut self, id: u32, work: impl FnOnce(&mut Self) -> R) -> R {
        if id == 0 {
            return work(self);
        }
        let position = self.hidden.iter().position(|hidden| hidden.id == id);
        let mut other = position.map(|at| self.hidden.remove(at)).unwrap_or_default();
        let (main, replay, before) = (self.ui.clone(), self.replay.take(), other.stack.clone());
        other.exchange(self);
        let ui = &mut self.ui;
        (ui.shade_open, ui.keyboard_shown, ui.heads_up, ui.overlay) = (false, false, false, None);
        if other.always_unlocked {
            (ui.awake, ui.locked) = (true, false);
        }
        self.display_id = id;

        let result = work(self);

        (self.display_id, self.replay) = (0, replay);
        let opened = self.ui.stack.last().filter(|screen| !before.contains(screen)).cloned();
        // Recents opens on the main display, whichever display its key was sent to.
        let escaped = opened.filter(|screen| *screen == Screen::Recents || self.take_fault(Fault::ActivityEscapes));
        if escaped.is_some() {
            self.ui.stack.pop();
        }
        other.exchange(self);
        let Ui { awake, locked, shade_open, keyboard_shown, heads_up, overlay, .. } = main;
        self.ui = Ui { awake, locked, shade_open, keyboard_shown, heads_up, overlay, ..take(&mut self.ui) };
        if let Some(at) = position {
            self.hidden.insert(at, other);
        }
        if let Some(screen) = escaped {
            let starter = before.last().map_or("com.android.shell", Screen::package);
            self.launched_from.insert(screen.package().into(), starter.into());
            self.open(screen);
            self.changes += 1;
        }
        result
    }

    /// The state as that display has it.
    pub(crate) fn seen_on(&self, id: u32) -> Self {
        self.clone().on_display(id, |state| state.clone())
    }

    /// Takes an app's activities off every display but one, and returns them. Each app has a single task.
    pub(crate) fn take_task(&mut self, package: &str, but_for: u32) -> Vec<Screen> {
        let is_its = |screen: &&Screen| screen.package() == package;
        let mut task = Vec::new();
        for hidden in self.hidden.iter_mut().filter(|hidden| hidden.id != but_for) {
            task.extend(hidden.stack.iter().filter(is_its).cloned());
            hidden.remove(package);
        }
        if but_for != 0 {
            task.extend(self.ui.stack.iter().filter(is_its).cloned());
            self.close_screens(package);
        }
        task
    }

    /// Puts an app's task on top of a display.
    pub(crate) fn move_task(&mut self, package: &str, to: u32) {
        let task = self.take_task(package, to);
        match self.hidden.iter_mut().find(|hidden| hidden.id == to) {
            Some(hidden) => {
                hidden.stack.extend(task);
                hidden.changes += 1;
            }
            None => task.into_iter().for_each(|screen| self.open(screen)),
        }
    }

    /// The id of a running app's task.
    pub(crate) fn task_of(&self, package: &str) -> u32 {
        self.processes.get(package).copied().unwrap_or(1)
    }
}
