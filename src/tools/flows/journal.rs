//! Notes what each token does, in the terms of a flow, for `save_flow`. It stays in memory.

use std::collections::VecDeque;

use serde_json::Value;

use super::choose::{self, Chosen};
use crate::driver::Traced;
use crate::error::Result;
use crate::flow::KEYS;
use crate::screen::{Point, Rect, Screen};
use crate::text::fold;
use crate::tools::{Call, Planning};

const NOTED: [&str; 8] = [
    "tap_screen",
    "swipe_screen",
    "send_text",
    "perform_system_action",
    "wait_for",
    "launch_app",
    "stop_app",
    "clear_app_data",
];
/// These change what later steps meet, and have no command in a flow. `save_flow` names them, and drops none unasked.
const NOT_SAVED: [&str; 7] = [
    "set_setting",
    "set_app_permission",
    "act_on_notification",
    "browser_navigate",
    "browser_click",
    "browser_fill",
    "browser_evaluate",
];
const KEPT: usize = 200;
/// A field that shows its password is no password field to Android.
const PASSWORD_WORDS: [&str; 6] = ["password", "passwd", "pwd", "passcode", "secret", "密码"];

#[derive(Clone, Default)]
pub struct Journal {
    pub entries: VecDeque<Entry>,
}

#[derive(Clone)]
pub struct Entry {
    pub number: usize,
    /// The package in front afterwards.
    pub app: Option<String>,
    /// The keyboard was closed first, to reach the target.
    pub hid_keyboard: bool,
    pub action: Action,
    /// What shows that its screen was reached.
    pub landmark: Option<Chosen>,
}

#[derive(Clone)]
pub enum Action {
    Launch(String),
    OpenLink(String),
    /// `stopApp` or `clearState`.
    OnApp(&'static str, String),
    /// The point is in percent: of the element, or with none, of the screen.
    Tap {
        command: &'static str,
        element: Option<Chosen>,
        point: Option<Point>,
    },
    Type {
        field: Option<Chosen>,
        text: String,
        is_password: bool,
        erased: usize,
        submit: bool,
    },
    Key(&'static str),
    HideKeyboard,
    /// Towards what is revealed.
    Scroll {
        direction: String,
        until: Option<String>,
    },
    Swipe(Point, Point),
    Wait {
        text: String,
        gone: bool,
        seconds: f64,
    },
    /// What it was. Maestro has no command for it.
    Other(String),
}

/// Plans a call so that, if it succeeds, it is noted.
pub fn noted(
    tool: &'static str,
    mut call: Call,
    arguments: Value,
    plan: impl FnOnce(Call, Value) -> Result<Planning>,
) -> Result<Planning> {
    let is_noted = NOTED.contains(&tool) || NOT_SAVED.contains(&tool);
    if !is_noted || call.is_replay || call.steps.permits(&call, "save_flow").is_err() {
        return plan(call, arguments);
    }
    let trace = call.trace.get_or_insert_default().clone();
    let planning = plan(call.clone(), arguments.clone())?;
    Ok(Box::pin(async move {
        let mut plan = planning.await?;
        let action = plan.action;
        plan.action = Box::pin(async move {
            let reply = action.await?;
            if !reply.failed {
                let entry = crate::blocking::run(move |_| Ok(entry(tool, &arguments, &trace.get()))).await;
                call.phone
                    .flows
                    .journals()
                    .entry(call.caller.grant.name.clone())
                    .or_default()
                    .extend(entry.ok().flatten());
            }
            Ok(reply)
        });
        Ok(plan)
    }))
}

impl Journal {
    fn extend(&mut self, entry: Option<Entry>) {
        let number = self.entries.back().map_or(1, |last| last.number + 1);
        self.entries.extend(entry.map(|entry| Entry { number, ..entry }));
        if self.entries.len() > KEPT {
            self.entries.pop_front();
        }
    }
}

fn entry(tool: &str, arguments: &Value, traced: &Traced) -> Option<Entry> {
    let text = |name: &str| arguments[name].as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned);
    let is_on = |name: &str| arguments[name] == true;
    let app = traced
        .after
        .as_ref()
        .or(traced.before.as_ref())
        .and_then(|screen| Some(screen.front_window()?.package.clone()));
    let action = match tool {
        _ if NOT_SAVED.contains(&tool) => Action::Other(tool.into()),
        "launch_app" => match text("url").or(text("app").filter(|app| app.contains("://"))) {
            Some(link) => Action::OpenLink(link),
            None => Action::Launch(traced.package.clone()?),
        },
        "stop_app" => Action::OnApp("stopApp", traced.package.clone()?),
        "clear_app_data" => Action::OnApp("clearState", traced.package.clone()?),
        "wait_for" => Action::Wait {
            text: text("text")?,
            gone: is_on("gone"),
            seconds: arguments["timeout"].as_f64().unwrap_or(10.0),
        },
        "perform_system_action" => match text("action")? {
            action if action == "WAKE" || action == "END_BACKGROUND" => return None,
            // The next phone may show no keyboard, and Back would then leave the screen.
            action if action == "BACK" && traced.before.as_ref().is_some_and(|before| before.keyboard().is_some()) => {
                Action::HideKeyboard
            }
            action => {
                KEYS.iter().find(|(_, ours)| *ours == action).map_or(Action::Other(action), |(key, _)| Action::Key(key))
            }
        },
        "send_text" => typed(arguments["text_to_send"].as_str()?, is_on("replace"), is_on("submit"), traced),
        "swipe_screen" => match (text("direction"), text("until"), &traced.touch) {
            (None, None, Some((screen, points))) if !is_on("drag") && text("zoom").is_none() && points.len() == 2 => {
                Action::Swipe(in_percent(display(screen), points[0]), in_percent(display(screen), points[1]))
            }
            (None, None, _) => Action::Other("a drag or a pinch".into()),
            (direction, until, _) => {
                Action::Scroll { direction: direction.unwrap_or("down".into()).to_uppercase(), until }
            }
        },
        _ if text("action").is_some() => Action::Other("an accessibility action".into()),
        _ => {
            let command = if is_on("long_press") {
                "longPressOn"
            } else if is_on("double_tap") {
                "doubleTapOn"
            } else {
                "tapOn"
            };
            tapped(command, arguments["percent"].is_number(), traced)?
        }
    };
    let shows_a_screen = !matches!(
        action,
        Action::Scroll { .. } | Action::Swipe(..) | Action::Wait { .. } | Action::Type { submit: false, .. }
    );
    let before = traced.before.as_deref().filter(|_| tool != "launch_app");
    let landmark = traced.after.as_ref().filter(|_| shows_a_screen).and_then(|after| choose::landmark(before, after));
    let hid_keyboard = before
        .zip(traced.touch.as_ref())
        .is_some_and(|(before, (then, _))| before.keyboard().is_some() && then.keyboard().is_none());
    Some(Entry { number: 0, hid_keyboard, app, action, landmark })
}

/// `None` if nothing was touched, as with a switch that was set already.
fn tapped(command: &'static str, is_slider: bool, traced: &Traced) -> Option<Action> {
    let (screen, points) = traced.touch.as_ref()?;
    let point = *points.last()?;
    let node = choose::touched(screen, point);
    let area = node.map(|node| screen.tree().nodes()[node].bounds);
    // On a slider, a map or a canvas it matters where the touch lands.
    let is_placed = |area: &Rect| is_slider || area.area() > display(screen).area() / 3;
    Some(match node.and_then(|node| choose::selector(screen, node)) {
        Some(element) => Action::Tap {
            command,
            element: Some(element),
            point: area.filter(is_placed).map(|area| in_percent(area, point)),
        },
        None => Action::Tap { command, element: None, point: Some(in_percent(display(screen), point)) },
    })
}

fn typed(text: &str, replace: bool, submit: bool, traced: &Traced) -> Action {
    let tapped =
        traced.touch.as_ref().and_then(|(screen, points)| Some((screen, choose::touched(screen, *points.first()?)?)));
    let focused = traced
        .before
        .as_ref()
        .filter(|_| traced.touch.is_none())
        .and_then(|screen| Some((screen, screen.focused_field()?.node)));
    let node = tapped.or(focused).map(|(screen, node)| &screen.tree().nodes()[node]);
    // What cannot be told from a password counts as one.
    let is_password = node.is_none_or(|node| {
        let names = fold(&[&*node.id, &node.hint, &node.description].join(" "));
        node.password || PASSWORD_WORDS.iter().any(|word| names.contains(word))
    });
    let erased = if replace { node.map_or(0, |node| node.hidden_length + node.text.chars().count()).max(1) } else { 0 };
    let field = tapped.and_then(|(screen, node)| choose::selector(screen, node));
    match (field, &traced.touch) {
        (None, Some(_)) => Action::Other("typing into a field that has no label or id".into()),
        (field, _) => Action::Type { field, text: text.into(), is_password, erased, submit },
    }
}

fn display(screen: &Screen) -> Rect {
    let (width, height) = screen.size().unwrap_or_default();
    Rect::new(0, 0, width as i32, height as i32)
}

fn in_percent(area: Rect, point: Point) -> Point {
    let along = |offset: i32, length: i32| {
        (f64::from(offset) * 100.0 / f64::from(length.max(1))).round().clamp(0.0, 100.0) as i32
    };
    Point { x: along(point.x - area.left, area.width()), y: along(point.y - area.top, area.height()) }
}
