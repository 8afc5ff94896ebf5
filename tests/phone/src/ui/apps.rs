//! What each app shows.

use super::view::Action;
use super::{CRASHY, Field, GAME, LAUNCHER, NOTES, Rect, SETTINGS, Screen, TERMUX, View, Window, WindowKind, settings};
use crate::{Crash, State};

const RECYCLER: &str = "androidx.recyclerview.widget.RecyclerView";
const BAR_DP: i32 = 56;
pub(super) const ROW_DP: i32 = 72;

pub(super) fn window(state: &State, display: Rect, content: Rect) -> Window {
    let screen = state.ui.screen();
    let body = Rect { top: content.top + state.dp(BAR_DP), ..content };
    let page =
        |views: Vec<View>| [toolbar(state, Rect { bottom: body.top, ..content })].into_iter().chain(views).collect();
    let line = |text: &str| View::new("TextView", row(state, body, 0)).text(text);
    let views: Vec<View> = match screen {
        Screen::Launcher => icons(state, body),
        Screen::Recents => vec![line("No recent items")],
        Screen::Settings => page(vec![settings(state, body)]),
        Screen::Search => settings::search_page(state, Rect { bottom: body.top, ..content }),
        Screen::List => page(vec![list(state, body)]),
        Screen::Item(item) => page(vec![line(&format!("Details of {item}"))]),
        Screen::Form => page(form(state, body)),
        Screen::Crashy => page(crash_buttons(state, body)),
        Screen::App { text, .. } => page(vec![line(text)]),
        Screen::Game => vec![View::new("android.view.View", display)],
        Screen::Termux => {
            let terminal = View::new("android.view.View", content).id(TERMUX, "terminal_view");
            vec![View {
                focusable: true,
                focused: true,
                ..terminal.description(&format!("~ $ {}", state.ui.blind_text))
            }]
        }
    };
    let frame = View::new("FrameLayout", display).id("android", "content").holding(views);
    let mut root = View::new("FrameLayout", display).holding([frame]);
    if [SETTINGS, settings::SEARCH].contains(&screen.package()) {
        settings::translate(&mut root, state.settings_app.language);
    }
    Window::new(WindowKind::Application, screen.package(), &window_name(screen), label(screen), root)
}

pub(super) fn window_name(screen: &Screen) -> String {
    format!("{0}/{0}{1}", screen.package(), screen.activity())
}

pub(super) fn label(screen: &Screen) -> &str {
    match screen {
        Screen::Launcher | Screen::Recents => "Home",
        Screen::Settings => "Settings",
        Screen::Search => "Search",
        Screen::List => "All items",
        Screen::Item(item) => item,
        Screen::Form => "Notes",
        Screen::Game => "Game",
        Screen::Crashy => "Crashy",
        Screen::Termux => "Termux",
        Screen::App { package, .. } => package,
    }
}

fn row(state: &State, body: Rect, index: i32) -> Rect {
    body.strip(state.dp(ROW_DP) * index, state.dp(ROW_DP))
}

fn toolbar(state: &State, area: Rect) -> View {
    let screen = state.ui.screen();
    let up = View::new("ImageButton", area.columns(0, 1, 7)).description("Navigate up");
    let up = matches!(screen, Screen::List | Screen::Item(_)).then(|| up.on_tap(Action::Key(super::keys::BACK)));
    let title = View::new("TextView", area.columns(1, 6, 7)).text(label(screen));
    let search = if *screen == Screen::Settings { settings::search_entry(state, area) } else { Vec::new() };
    let views = up.into_iter().chain([title]).chain(search);
    View::new("android.view.ViewGroup", area).id(screen.package(), "action_bar").holding(views)
}

fn icons(state: &State, body: Rect) -> Vec<View> {
    let icons = [SETTINGS, NOTES, GAME, CRASHY, TERMUX].into_iter().zip(0..).map(|(package, at)| {
        let (screen, cell) = (Screen::main(package), row(state, body, at / 4).columns(at % 4, at % 4 + 1, 4));
        let icon = View::new("TextView", cell.inset(state.dp(4))).text(label(&screen)).description(label(&screen));
        View { long_clickable: true, ..icon.on_tap(Action::Open(screen)) }
    });
    vec![View::new("android.view.ViewGroup", body).id(LAUNCHER, "workspace").holding(icons)]
}

/// A row of a preference screen: a title, perhaps a summary under it, perhaps a widget at its end.
fn preference(area: Rect, title: &str, summary: Option<&str>, widget: Option<View>) -> View {
    let (texts, half) = (area.columns(1, 15, 20), area.height() / 2);
    let title = View::new("TextView", texts.strip(half / 4, half * 3 / 4)).id("android", "title").text(title);
    let summary =
        summary.map(|text| View::new("TextView", texts.strip(half, half * 3 / 4)).id("android", "summary").text(text));
    let texts = View::new("RelativeLayout", texts).holding([title].into_iter().chain(summary));
    View::new("LinearLayout", area).holding([texts].into_iter().chain(widget))
}

fn settings(state: &State, body: Rect) -> View {
    let (ui, is_long) = (&state.ui, state.settings_app.is_long);
    let content = Rect { top: body.top - if is_long { ui.scroll } else { 0 }, ..body };
    let row = |index| row(state, content, index);
    let switch = |index, id, on| View::new("Switch", row(index).columns(16, 19, 20)).id(SETTINGS, id).checked(on);
    // Android has both kinds of row: one whose switch is a target of its own, and one whose switch only shows the state.
    let wifi = switch(0, "wifi_switch", ui.wifi).on_tap(Action::ToggleWifi);
    let network = if ui.wifi { &state.ssid } else { "Off" };
    let (bluetooth, airplane) =
        (switch(1, "bluetooth_switch", ui.bluetooth), switch(2, "airplane_switch", ui.airplane_mode));
    let slider = View::new("SeekBar", row(3).columns(8, 19, 20)).id(SETTINGS, "brightness").description("Brightness");
    let slider = View { focusable: true, progress: Some(ui.brightness), ..slider };
    let caption = View::new("TextView", row(3).columns(1, 8, 20)).text(&format!("Brightness {}%", ui.brightness));
    let managed = preference(row(6), "System update", Some("Managed by your organisation"), None);
    let rows = [
        preference(row(0), "Wi-Fi", Some(network), Some(wifi)).on_tap(Action::Open(Screen::Item("Wi-Fi".into()))),
        preference(row(1), "Bluetooth", None, Some(bluetooth)).on_tap(Action::ToggleBluetooth),
        preference(row(2), "Airplane mode", None, Some(airplane)).on_tap(Action::ToggleAirplaneMode),
        View::new("LinearLayout", row(3)).holding([caption, slider]),
        preference(row(4), "All items", None, None).on_tap(Action::Open(Screen::List)),
        preference(row(5), "Reset options", None, None).on_tap(Action::AskToReset),
        View { clickable: true, disabled: true, ..managed },
    ];
    let more = ui.items.iter().zip(0..).skip(rows.len()).filter(|_| is_long);
    let more = more.map(|(item, index)| preference(row(index), item, None, None));
    let list = View::new(RECYCLER, body).id(SETTINGS, "recycler_view").holding(rows.into_iter().chain(more));
    View { scrollable: is_long, ..list }
}

fn list(state: &State, body: Rect) -> View {
    let height = state.dp(ROW_DP);
    let rows = state.ui.items.iter().zip(0..).filter_map(|(item, index)| {
        let area = body.strip(height * index - state.ui.scroll, height);
        area.intersect(body)?;
        let row = preference(area, item, None, None).on_tap(Action::Open(Screen::Item(item.clone())));
        Some(View { long_clickable: true, ..row })
    });
    let scrollable = height * state.ui.items.len() as i32 > body.height();
    View { scrollable, focusable: true, ..View::new(RECYCLER, body).id(SETTINGS, "list").holding(rows) }
}

/// The form keeps its size when the keyboard comes up, so Submit then lies under it.
fn form(state: &State, body: Rect) -> Vec<View> {
    let (form, row) = (&state.ui.form, |index| row(state, body, index).inset(state.dp(6)));
    let fields = Field::ALL.into_iter().zip(0..).map(|(field, index)| {
        let (value, password) = (form.value(field), field == Field::Password);
        let shown = if password { "•".repeat(value.encode_utf16().count()) } else { value.to_owned() };
        let view = View::new("EditText", row(index)).id(NOTES, field.id()).on_tap(Action::Focus(field));
        View {
            text: if value.is_empty() { field.hint().into() } else { shown },
            hint: field.hint().into(),
            showing_hint: value.is_empty(),
            focused: form.focus == Some(field),
            editable: true,
            long_clickable: true,
            password,
            ..view
        }
    });
    let agree = View::new("CheckBox", row(4).columns(0, 3, 4)).id(NOTES, "agree").text("I agree").checked(form.agreed);
    let attach = View { clickable: true, ..View::new("ImageButton", row(4).columns(3, 4, 4)) };
    let status = View::new("TextView", row(5)).id(NOTES, "status").text(&format!("Saved {}", form.submissions));
    let submit = View::new("Button", Rect { top: body.bottom - state.dp(ROW_DP), ..body }.inset(state.dp(6)));
    let submit = submit.id(NOTES, "submit").text("Submit").on_tap(Action::Submit);
    let status = (form.submissions > 0).then_some(status);
    fields.chain([agree.on_tap(Action::ToggleAgreement), attach]).chain(status).chain([submit]).collect()
}

fn crash_buttons(state: &State, body: Rect) -> Vec<View> {
    let buttons = [
        ("crash", "Crash", Action::Crash(Crash::Java)),
        ("native_crash", "Native fault", Action::Crash(Crash::Native)),
        ("freeze", "Freeze", Action::Crash(Crash::Anr)),
        ("quit", "Quit", Action::Stop(CRASHY.into())),
    ];
    let buttons = buttons.into_iter().zip(0..).map(|((id, text, action), index)| {
        View::new("Button", row(state, body, index).inset(state.dp(6))).id(CRASHY, id).text(text).on_tap(action)
    });
    buttons.collect()
}
