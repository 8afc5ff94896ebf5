//! The services that describe what is on the screen.

use crate::commands::Call;
use crate::ui::{LAUNCHER, Lock, WindowKind};
use crate::{Display, State, Window};

fn activity_record(state: &State) -> String {
    let (package, class) = state.foreground();
    // Android 13 prints a stray brace.
    format!("ActivityRecord{{5c1e0a7 u0 {package}/{class}{} t12}}", if state.api == 33 { "}" } else { "" })
}

fn token(window: &Window) -> String {
    format!("Window{{{:x} u0 {}}}", 0x3a0_0000 + window.id, window.name)
}

pub(super) fn window(call: &Call, args: &[&str]) -> String {
    let (state, ui, display) = (&call.state, &call.state.ui, &call.state.display);
    let (windows, (width, height)) = (call.phone.windows_of(state), state.size());
    let focused = windows.iter().find(|window| window.focused).map_or("null".into(), token);
    let focus = format!("  mCurrentFocus={focused}\n  mFocusedApp={}\n", activity_record(state));
    let (awake, locked, rotation) = (ui.awake, ui.locked, display.rotation);
    let wakefulness = format!("    mAwake={awake} mScreenOnEarly={awake} mScreenOnFully={awake}\n");
    // Android 10 moved these from the whole window manager to each display.
    let per_display = state.api >= 29;

    let policy = format!(
        "WINDOW MANAGER POLICY STATE (dumpsys window policy)\n{}    KeyguardServiceDelegate\n      showing={locked}\n      \
         occluded=false\n      secure={}\n      screenState=SCREEN_STATE_{}\n      interactiveState=INTERACTIVE_STATE_{}\n",
        if per_display { "" } else { &wakefulness },
        ui.lock == Lock::Pin,
        if awake { "ON" } else { "OFF" },
        if awake { "AWAKE" } else { "SLEEP" },
    );

    let (base_width, base_height) = display.turned((width, height));
    let overridden = display.override_size.is_some() || display.override_density.is_some();
    let base =
        if overridden { format!(" base={base_width}x{base_height} {}dpi", display.dpi()) } else { String::new() };
    let mut displays = format!(
        "WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)\n  Display: mDisplayId=0\n    \
         init={}x{} {}dpi{base} cur={width}x{height} app={width}x{height}\n",
        display.width, display.height, display.density
    );
    if per_display {
        displays += &format!(
            "{focus}\n  DisplayPolicy\n{wakefulness}    mShowingDream=false mDreamingLockscreen={locked}\n    \
             isKeyguardShowing={locked}\n\n  DisplayRotation\n    mRotation={rotation} mDeferredRotationPauseCount=0\n"
        );
    }

    let mut listed: Vec<_> = windows.into_iter().map(|window| (0, window)).collect();
    // Android prints the displays from the top down, and the windows likewise. Nothing may rest on that order.
    for hidden in &state.hidden {
        let (seen, Display { width, height, density, .. }) = (state.seen_on(hidden.id), &hidden.display);
        let windows = call.phone.windows_of(&seen);
        let focused = windows.iter().find(|window| window.focused).map_or("null".into(), token);
        let app = if hidden.stack.is_empty() { "null".into() } else { activity_record(&seen) };
        let section = format!(
            "  Display: mDisplayId={}\n    init={width}x{height} {density}dpi cur={width}x{height}\n  \
             mCurrentFocus={focused}\n  mFocusedApp={app}\n\n  DisplayRotation\n    mRotation=0\n",
            hidden.id
        );
        displays.insert_str(displays.find("  Display: ").expect("the main display is listed"), &section);
        listed.splice(..0, windows.into_iter().map(|window| (hidden.id, window)));
    }

    let mut list = String::from("WINDOW MANAGER WINDOWS (dumpsys window windows)\n");
    list.extend(listed.iter().enumerate().map(|(index, (display, window))| describe(call, index, *display, window)));
    list += &format!("\n{}  mRotation={rotation}\n", if per_display { "" } else { &focus });

    match args.iter().find(|arg| !arg.starts_with('-')).copied() {
        None => [policy, displays, list].join("\n"),
        Some("policy" | "p") => policy,
        Some("displays" | "d") => displays,
        Some("windows" | "w") => list,
        Some(other) => format!("Bad window command, or no windows match: {other}\nUse -h for help.\n"),
    }
}

fn describe(call: &Call, index: usize, display: u32, window: &Window) -> String {
    // A permission request lies in the task of the app that asks.
    let app = match window.name.contains("GrantPermissions") {
        true => call.state.seen_on(display).foreground().0.to_owned(),
        false => window.package.clone(),
    };
    let task = match window.kind {
        WindowKind::Application => format!(" rootTaskId={}", call.state.task_of(&app)),
        _ => String::new(),
    };
    let kind = match (window.kind, window.name.as_str()) {
        (WindowKind::Application, _) if window.modal => "APPLICATION",
        (WindowKind::Application, _) => "BASE_APPLICATION",
        (WindowKind::InputMethod, _) => "INPUT_METHOD",
        (_, "StatusBar") => "STATUS_BAR",
        (_, "NavigationBar0") => "NAVIGATION_BAR",
        (_, "NotificationShade") => "NOTIFICATION_SHADE",
        _ if window.modal => "SYSTEM_ALERT",
        _ => "APPLICATION_OVERLAY",
    };
    let secure = window.kind == WindowKind::Application && call.state.faults.contains_key(&crate::Fault::SecureWindow);
    let (bounds, flags) = (window.root.bounds, if secure { "SECURE " } else { "" });
    let frames = match call.state.api {
        31.. => format!("Frames: parent={bounds} display={bounds} frame={bounds} last={bounds}"),
        _ => format!("mFrame={bounds} last={bounds}"),
    };
    // Before Android 11 the status bar's window grows to hold the shade.
    let height = if window.name == "StatusBar" && !window.modal { bounds.height().to_string() } else { "fill".into() };
    format!(
        "  Window #{index} {}:\n    mDisplayId={display}{task}\n    showForAllUsers=false package={} appop=NONE\n    \
         mAttrs={{(0,0)(fillx{height}) ty={kind}\n      fl={flags}HARDWARE_ACCELERATED}}\n    mViewVisibility=0x0 mHaveFrame=true\n    \
         mHasSurface=true isReadyForDisplay()=true\n    {frames}\n    isOnScreen=true\n    isVisible=true\n",
        token(window),
        window.package
    )
}

pub(super) fn activity(call: &Call, args: &[&str]) -> String {
    if let (["exit-info", package @ ..], 30..) = (args, call.state.api) {
        return super::apps::exit_info(call, package.first().copied());
    }
    let record = activity_record(&call.state);
    let starter = call.state.launched_from.get(call.state.foreground().0).map_or(LAUNCHER, String::as_str);
    let in_task = match call.state.api {
        ..=31 => format!("    mResumedActivity: {record}\n"),
        32 => String::new(),
        _ => format!("    topResumedActivity={record}\n"),
    };
    format!(
        "ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)\nDisplay #0 (activities from top to bottom):\n  \
         * Task{{8d2f4b1 #12 type=standard U=0 visible=true mode=fullscreen sz=1}}\n{in_task}    \
         * Hist  #0: {record}\n      launchedFromUid=10050 launchedFromPackage={starter} userId=0\n\n  ResumedActivity: {record}\n"
    )
}

pub(super) fn input_method(call: &Call, _: &[&str]) -> String {
    let shown = call.state.ui.keyboard_shown;
    format!(
        "Current Input Method Manager state:\n  mCurMethodId=com.android.inputmethod.latin/.LatinIME\n  \
         mShowRequested={shown} mShowExplicitlyRequested=false mShowForced=false mInputShown={shown}\n"
    )
}
