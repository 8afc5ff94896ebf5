//! Ways in which real phones go wrong. For any other, see [`crate::Answer`].

use serde::{Deserialize, Serialize};

use crate::{Phone, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Fault {
    /// The screen animates: `uiautomator` reports no idle state, exits 0 and leaves any old file.
    NeverIdle,
    /// Apps send no accessibility event, as Compose does for UiAutomation. Android still tells of changed windows.
    SilentApp,
    /// No event reaches the bridge until this is mended, not even of the windows.
    EventsComeLate,
    /// Each reading of the tree finds another frame of an animation that sends no event.
    StillMoving,
    /// The app's window is empty, as Flutter's and a WebView's is when first asked for.
    TreeComesLate,
    /// The app answers no question of the bridge's, which gives up on its window.
    AppHangs,
    /// `uiautomator` dumps another app than the one in focus.
    DumpOfAnotherApp,
    /// The bridge's `Context` cannot be made, or the attempt kills the process.
    BridgeHasNoContext,
    ContextCrashesBridge,
    /// The clipboard holds a URI, which the shell user could not put back.
    ClipboardHoldsPicture,
    /// The clip is marked as sensitive.
    ClipboardHoldsPassword,
    /// No window has a root, as between two activities.
    NullRoot,
    /// The tree holds the system bars but not the app's window.
    OnlySystemBars,
    /// `uiautomator` dies of SIGKILL with no output.
    DumpKilled,
    /// `uiautomator` connects and never returns.
    DumpHangs,
    /// MIUI's stack trace and exit 1, with good XML.
    DumpStackTrace,
    /// The status line comes before the XML.
    DumpStatusFirst,
    /// The XML stops halfway.
    DumpTruncated,
    /// `/dev/stdout` cannot be reopened, as on a socket or another user's pipe. Success is still reported.
    DumpStdoutDenied,
    /// Appium or the like holds the one UiAutomation connection.
    OtherAutomationClient,
    /// The app's window has FLAG_SECURE: no frame before API 33, and a black window from then on.
    SecureWindow,
    BlackFrame,
    /// Random pixels, which no encoder can shrink.
    NoisyFrame,
    /// The frame stops halfway.
    FrameTruncated,
    /// Xiaomi's refusal of INJECT_EVENTS to the shell user.
    InjectionRefused,
    /// A window animates in, and the first event of an injection waits 5 s for it.
    InjectionWaits,
    /// `input` delivers its event and then never returns.
    InputHangsAfterwards,
    /// The focused field loses every fourth character of a run of key events.
    DropsKeystrokes,
    /// The field refuses ACTION_SET_TEXT, as custom views may.
    RefusesSetText,
    /// The field ignores the PASTE key, though not Ctrl+V.
    IgnoresPasteKey,
    /// A write to the clipboard is lost without an error.
    ClipboardWriteLost,
    /// The VM aborts before the bridge runs.
    BridgeCannotStart,
    /// The linker prints warnings on the bridge's stdout.
    BridgeStartsNoisily,
    /// The bridge's idle time runs out now.
    BridgeGoesIdle,
    /// It runs out just as an action is on its way.
    BridgeLeavesBeforeAction,
    /// Asked for a tree or a frame, the bridge never answers.
    BridgeHangs,
    /// Asked for a tree or a frame, it dies.
    BridgeCrashes,
    /// Asked for a tree or a frame, it prints something that is no reply.
    BridgeTalksNonsense,
    /// Its reply is well formed, but the tree or frame in it stops halfway.
    BridgeCutsBody,
    /// Its frames have red and blue swapped.
    BridgeSwapsColours,
    /// Its frames lack the last eighth of the screen.
    BridgeCropsFrame,
    /// Its trees lack the summaries of Settings' rows.
    BridgeLosesSummaries,
    /// It carries out an action, and then dies or hangs without answering.
    BridgeCrashesAfterAction,
    BridgeHangsAfterAction,
    /// Android silently drops an activity that Termux starts from the background.
    BackgroundLaunchBlocked,
    /// The app that `am start` opens crashes at once.
    CrashesOnLaunch,
    /// The shell user may not make a trusted display.
    DisplayRefused,
    /// `am start --display` is denied for the app.
    AppRefusesDisplay,
    /// An activity that is started on a hidden display opens on the main one (Ruto-GLM#5).
    ActivityEscapes,
    /// Xiaomi's and OnePlus's refusal of `pm grant` to the shell user.
    GrantRefused,
}

impl State {
    /// Whether the fault strikes now, which uses up one of its times.
    pub fn take_fault(&mut self, fault: Fault) -> bool {
        match self.faults.get_mut(&fault) {
            None => return false,
            Some(None) => {}
            Some(Some(times)) if *times > 1 => *times -= 1,
            Some(Some(_)) => drop(self.faults.remove(&fault)),
        }
        true
    }
}

impl Phone {
    /// Switches a fault on until it is mended.
    pub fn fail(&self, fault: Fault) {
        self.change(|state| state.faults.insert(fault, None));
    }

    pub fn fail_times(&self, fault: Fault, times: u32) {
        assert!(times > 0, "a fault strikes at least once");
        self.change(|state| state.faults.insert(fault, Some(times)));
    }

    pub fn mend(&self, fault: Fault) {
        self.change(|state| state.faults.remove(&fault));
    }

    /// See [`State::take_fault`].
    pub fn take_fault(&self, fault: Fault) -> bool {
        self.strikes(&self.state(), fault)
    }

    /// As `take_fault`, touching no file when `seen` shows that the fault is off.
    pub fn strikes(&self, seen: &State, fault: Fault) -> bool {
        seen.faults.contains_key(&fault) && self.change(|state| state.take_fault(fault))
    }
}
