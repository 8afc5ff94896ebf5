//! The stack of windows, and those that Android itself draws.

use super::view::Action;
use super::{Dialog, Lock, Rect, SYSTEM_UI, Screen, View, Window, WindowKind, apps, keys};
use crate::State;

const PERMISSIONS: &str = "com.android.permissioncontroller";
const KEYBOARD: &str = "com.android.inputmethod.latin";

/// The top one first.
pub(super) fn windows(state: &State) -> Vec<Window> {
    let (ui, (width, height)) = (&state.ui, state.size());
    let display = Rect::new(0, 0, width, height);
    if state.display_id != 0 {
        return hidden_windows(state, display);
    }
    let content = Rect::new(0, state.dp(24), width, height - state.dp(48));
    let mut windows = vec![navigation_bar(Rect { top: content.bottom, ..display })];
    if ui.locked || ui.shade_open {
        windows.push(Window { focused: true, modal: true, ..shade(state, display) });
    } else {
        windows.push(status_bar(state, Rect { bottom: content.top, ..display }));
        windows.extend(ui.heads_up.then(|| heads_up(state, content.strip(0, state.dp(88)))));
        windows.extend(ui.keyboard_shown.then(|| keyboard(state, Rect { top: height * 3 / 5, ..content })));
        windows.extend(ui.overlay.map(overlay));
        windows.extend(ui.dialog.as_ref().map(|shown| dialog(state, shown, display)));
        windows.push(Window { focused: ui.dialog.is_none(), ..apps::window(state, display, content) });
    }
    windows.into_iter().filter_map(|window| Some(Window { root: window.root.clipped(display)?, ..window })).collect()
}

/// A hidden display has no bars, keyboard or launcher, and shows no app while it is locked.
fn hidden_windows(state: &State, display: Rect) -> Vec<Window> {
    let ui = &state.ui;
    if ui.stack.is_empty() || ui.locked {
        return Vec::new();
    }
    let app = Window { focused: ui.dialog.is_none(), ..apps::window(state, display, display) };
    let windows = ui.dialog.iter().map(|shown| dialog(state, shown, display)).chain([app]);
    let id = |window: &Window| window.id + 0x1_0000 * state.display_id;
    windows.filter_map(|it| Some(Window { id: id(&it), root: it.root.clipped(display)?, ..it })).collect()
}

fn status_bar(state: &State, area: Rect) -> Window {
    let battery = format!("Battery {} percent.", state.battery.level);
    let icon = |[title, _]: &[String; 2]| {
        let icon = View::new("ImageView", area.columns(1, 2, 6)).description(&format!("Notification: {title}"));
        View::new("android.view.ViewGroup", icon.bounds).id(SYSTEM_UI, "notificationIcons").holding([icon])
    };
    let views = [
        View::new("TextView", area.columns(0, 1, 6)).id(SYSTEM_UI, "clock").text(&state.ui.clock),
        View::new("LinearLayout", area.columns(5, 6, 6)).id(SYSTEM_UI, "battery").description(&battery),
    ];
    let views = views.into_iter().chain(state.ui.shade_rows.first().map(icon));
    let root = View::new("FrameLayout", area).id(SYSTEM_UI, "status_bar").holding(views);
    Window::new(WindowKind::System, SYSTEM_UI, "StatusBar", "", root)
}

fn navigation_bar(area: Rect) -> Window {
    let buttons =
        [("back", "Back", keys::BACK), ("home", "Home", keys::HOME), ("recent_apps", "Overview", keys::APP_SWITCH)];
    let buttons = buttons.into_iter().zip(0..).map(|((id, label, key), at)| {
        View::new("ImageView", area.columns(at, at + 1, 3))
            .id(SYSTEM_UI, id)
            .description(label)
            .on_tap(Action::Key(key))
    });
    let root = View::new("FrameLayout", area).holding(buttons);
    Window::new(WindowKind::System, SYSTEM_UI, "NavigationBar0", "Navigation bar", root)
}

/// One window serves as both the shade and the lock screen.
fn shade(state: &State, display: Rect) -> Window {
    let ui = &state.ui;
    let row = |index: i32| display.strip(state.dp(48 + 80 * index), state.dp(72));
    let text = |index, id, text| View::new("TextView", row(index)).id(SYSTEM_UI, id).text(text);
    let tile = |at, label, on, action| {
        View::new("Switch", row(1).columns(at, at + 1, 2)).description(label).checked(on).on_tap(action)
    };
    let (title, views) = if ui.locked {
        let prompt = if ui.lock == Lock::Pin { "Enter your PIN" } else { "Swipe up to open" };
        ("Lock screen", vec![text(0, "clock_view", &ui.clock), text(3, "keyguard_indication_text", prompt)])
    } else {
        let wifi = tile(0, "Wi-Fi", ui.wifi, Action::ToggleWifi);
        let bluetooth = tile(1, "Bluetooth", ui.bluetooth, Action::ToggleBluetooth);
        let empty = text(2, "no_notifications", "No notifications");
        let list = notifications(state, Rect { top: row(2).top, ..display });
        let list = if ui.shade_rows.is_empty() { list.holding([empty]) } else { list };
        ("Notification shade", vec![text(0, "clock", &ui.clock), wifi, bluetooth, list])
    };
    let root = View::new("FrameLayout", display).id(SYSTEM_UI, "notification_panel").holding(views);
    let name = if state.api >= 30 { "NotificationShade" } else { "StatusBar" };
    Window::new(WindowKind::System, SYSTEM_UI, name, title, root)
}

/// From Android 12 on, a collapsed row does not name its app.
fn notifications(state: &State, area: Rect) -> View {
    let rows = state.ui.shade_rows.iter().zip(0..).map(|([title, text], index)| {
        let row = area.strip(state.dp(88 * index), state.dp(88));
        let line =
            |at, id, text| View::new("TextView", row.strip(state.dp(at), state.dp(44))).id("android", id).text(text);
        let row = View { clickable: true, ..View::new("FrameLayout", row) };
        row.id(SYSTEM_UI, "expandableNotificationRow").holding([line(0, "title", title), line(44, "text", text)])
    });
    View::new("android.view.ViewGroup", area).id(SYSTEM_UI, "notification_stack_scroller").holding(rows)
}

fn heads_up(state: &State, area: Rect) -> Window {
    let root = View::new("FrameLayout", area).holding([notifications(state, area)]);
    Window::new(WindowKind::System, SYSTEM_UI, "NotificationShade", "", root)
}

fn keyboard(state: &State, area: Rect) -> Window {
    let row = |index: i32| area.strip(area.height() * index / 4, area.height() / 4);
    let key = |bounds, label: &str, action| View::new("FrameLayout", bounds).description(label).on_tap(action);
    let offer = |word: &String| View::new("TextView", area.strip(0, state.dp(8))).text(word);
    let mut views = Vec::from_iter(state.ui.suggestion.iter().map(offer));
    for (letters, index) in ["qwertyuiop", "asdfghjkl", "zxcvbnm"].into_iter().zip(0..) {
        views.extend(letters.chars().zip(0..).map(|(letter, at)| {
            key(row(index).columns(at, at + 1, letters.len() as i32), &letter.to_string(), Action::Type(letter))
        }));
    }
    views.push(key(row(3).columns(0, 1, 5), "Delete", Action::Key(keys::DEL)));
    views.push(key(row(3).columns(1, 4, 5), "Space", Action::Type(' ')));
    views.push(key(row(3).columns(4, 5, 5), "Enter", Action::Key(keys::ENTER)));
    let root = View::new("FrameLayout", area).id(KEYBOARD, "keyboard_view").holding(views);
    Window::new(WindowKind::InputMethod, KEYBOARD, "InputMethod", "", root)
}

fn overlay(area: Rect) -> Window {
    let bubble = View { clickable: true, ..View::new("ImageView", area).description("Chat bubble") };
    let root = View::new("FrameLayout", area).holding([bubble]);
    Window::new(WindowKind::System, "com.example.bubbles", "com.example.bubbles", "", root)
}

fn dialog(state: &State, dialog: &Dialog, display: Rect) -> Window {
    let area = display.strip(display.height() / 2 - state.dp(90), state.dp(180)).columns(1, 11, 12);
    let row = |index: i32| area.strip(state.dp(60 * index), state.dp(60));
    let text = |index, id, text: &str| View::new("TextView", row(index)).id("android", id).text(text);
    let button = |bounds, id, label, action| View::new("Button", bounds).id("android", id).text(label).on_tap(action);
    let error = |package: &str, name: &str, problem: &str, other: View| {
        let title = format!("{} {problem}", apps::label(&Screen::main(package)));
        let close = button(row(1), "aerr_close", "Close app", Action::Stop(package.into()));
        let root = View::new("FrameLayout", area).holding([text(0, "alertTitle", &title), close, other]);
        Window::new(WindowKind::System, "android", &format!("{name}: {package}"), &title, root)
    };
    let window = match dialog {
        Dialog::Confirm { title, message } => {
            let root = View::new("FrameLayout", area).holding([
                text(0, "alertTitle", title),
                text(1, "message", message),
                button(row(2).columns(2, 3, 4), "button2", "Cancel", Action::Dismiss),
                button(row(2).columns(3, 4, 4), "button1", "OK", Action::Dismiss),
            ]);
            let screen = state.ui.screen();
            Window::new(WindowKind::Application, screen.package(), &apps::window_name(screen), title, root)
        }
        Dialog::Permission => {
            let question = format!("Allow {} to take pictures?", apps::label(state.ui.screen()));
            let allow = button(row(2), "permission_allow_button", "Allow", Action::Dismiss);
            let root = View::new("FrameLayout", area).holding([text(0, "permission_message", &question), allow]);
            let name = format!("{PERMISSIONS}/{PERMISSIONS}.permission.ui.GrantPermissionsActivity");
            Window::new(WindowKind::Application, PERMISSIONS, &name, "Permission request", root)
        }
        Dialog::Crashed { package } => {
            let info = button(row(2), "aerr_app_info", "App info", Action::Open(Screen::Settings));
            error(package, "Application Error", "keeps stopping", info)
        }
        Dialog::NotResponding { package } => {
            let wait = button(row(2), "aerr_wait", "Wait", Action::Dismiss);
            error(package, "Application Not Responding", "isn't responding", wait)
        }
    };
    Window { focused: true, modal: true, ..window }
}
