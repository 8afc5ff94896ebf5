//! Settings' search, and what differs between one phone's Settings and another's.

use serde::{Deserialize, Serialize};

use super::view::Action;
use super::{Field, Rect, SETTINGS, Screen, View};
use crate::State;

/// The search is an app of its own (SearchFeatureProvider in AOSP's Settings).
pub const SEARCH: &str = "com.android.settings.intelligence";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SettingsApp {
    pub language: Language,
    pub search: SearchEntry,
    /// The first page goes on with `ui.items`, and scrolls.
    pub is_long: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Language {
    #[default]
    English,
    Chinese,
}

/// What opens the search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum SearchEntry {
    /// Android 8's icon.
    #[default]
    Icon,
    /// The bar of Android 9 and later.
    Bar,
    /// An icon with no id, before another that opens something else.
    UnnamedIcon,
    Absent,
}

const CHINESE: [(&str, &str); 10] = [
    ("Settings", "设置"),
    ("Search", "搜索"),
    ("Account", "账号"),
    ("Wi-Fi", "无线局域网"),
    ("Bluetooth", "蓝牙"),
    ("Airplane mode", "飞行模式"),
    ("Brightness", "亮度"),
    ("All items", "所有项目"),
    ("Reset options", "重置选项"),
    ("System update", "系统更新"),
];

/// Puts a view and all that it holds in the phone's language.
pub(super) fn translate(view: &mut View, language: Language) {
    for (english, chinese) in CHINESE.iter().filter(|_| language == Language::Chinese) {
        for text in [&mut view.text, &mut view.description, &mut view.hint] {
            *text = text.replace(english, chinese);
        }
    }
    view.children.iter_mut().for_each(|child| translate(child, language));
}

/// What the first page's toolbar holds after its title.
pub(super) fn search_entry(state: &State, toolbar: Rect) -> Vec<View> {
    let icon = |column, label| View::new("ImageButton", toolbar.columns(column, column + 1, 14)).description(label);
    let open = Action::Open(Screen::Search);
    match state.settings_app.search {
        SearchEntry::Icon => vec![icon(13, "Search").id(SETTINGS, "search").on_tap(open)],
        SearchEntry::Bar => {
            let area = toolbar.columns(12, 14, 14);
            let title = View::new("TextView", area).id(SETTINGS, "search_action_bar_title").text("Search");
            vec![
                View::new("android.view.ViewGroup", area)
                    .id(SETTINGS, "search_action_bar")
                    .holding([title])
                    .on_tap(open),
            ]
        }
        SearchEntry::UnnamedIcon => {
            vec![
                icon(12, "Search").on_tap(open),
                icon(13, "Account").on_tap(Action::Open(Screen::Item("Account".into()))),
            ]
        }
        SearchEntry::Absent => Vec::new(),
    }
}

pub(super) fn search_page(state: &State, area: Rect) -> Vec<View> {
    let form = &state.ui.form;
    let field =
        View::new("AutoCompleteTextView", area).id("android", Field::Query.id()).on_tap(Action::Focus(Field::Query));
    vec![View {
        text: if form.query.is_empty() { Field::Query.hint().into() } else { form.query.clone() },
        hint: Field::Query.hint().into(),
        showing_hint: form.query.is_empty(),
        focused: form.focus == Some(Field::Query),
        editable: true,
        ..field
    }]
}
