//! `set_alarm` and `set_timer`.

use std::time::Duration;

use jiff::civil::Weekday;
use jiff::{SignedDuration, Timestamp, Zoned};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{Instant, sleep};

use super::text;
use crate::android::alarms::{self, LONGEST_TIMER, SET_ALARM, SET_TIMER, Schedule, Wakeup};
use crate::android::intent::Intent;
use crate::android::pm::{self, Match};
use crate::android::{am, getprop};
use crate::error::{Error, Result, bail};
use crate::text::{quoted, shorten};
use crate::tools::apps::{catalogue, find};
use crate::tools::personal::clock::Clock;
use crate::tools::tool::given;
use crate::tools::when::{self, STATED, Tense, When};
use crate::tools::{Call, Plan, Reply};

const LABEL_LIMIT: usize = 200;
/// For a clock app that was not running to start and schedule it.
const PATIENCE: Duration = Duration::from_secs(6);
const BETWEEN_LOOKS: Duration = Duration::from_millis(300);
/// Before this the shell user lacks the permission SET_ALARM, which Termux holds.
const SHELL_MAY_SET_FROM: u32 = 31;
const AS_TERMUX: &str =
    "Android drops Termux's request while Termux is in the background, unless it may \"Display over other apps\"";

#[derive(Deserialize, JsonSchema)]
struct Common {
    label: Option<String>,
    /// The clock app's package or name, if there are several.
    app: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct SetAlarm {
    /// Such as 07:00, 7:05 am, tomorrow 6:30, in 20 minutes or 明早7点.
    time: String,
    /// Such as daily, weekdays or mon, wed. Omit to ring once.
    repeat: Option<String>,
    #[serde(flatten)]
    common: Common,
}

#[derive(Deserialize, JsonSchema)]
pub struct SetTimer {
    /// With its unit, up to 24 hours: 90s, 10 minutes, 1h30m.
    duration: String,
    #[serde(flatten)]
    common: Common,
}

pub async fn set_alarm(call: Call, SetAlarm { time: written, repeat, common }: SetAlarm) -> Result<Plan> {
    let now = Clock::of_phone(call.exec()).await?.now();
    let when = When::parse("time", &written, &now, Tense::Future)?;
    let days = match given(repeat).filter(|it| !["once", "none", "never"].contains(&&*it.trim().to_lowercase())) {
        Some(repeat) => when::weekdays(&repeat).ok_or_else(|| {
            let repeat = quoted(shorten(&repeat, 80));
            Error::new(format!("repeat cannot be {repeat}. Write daily, weekdays, weekends, or days such as mon, wed."))
        })?,
        None => Vec::new(),
    };
    let rings = first_ring(&when, &days, &now)?;
    let label = text("label", common.label, LABEL_LIMIT)?;
    let app = ClockApp::find(&call, SET_ALARM, common.app).await?;
    let intent = alarms::alarm(&app.component, rings.time(), &days, label.as_deref());

    let names = Vec::from_iter(days.iter().map(|day| format!("{day:?}"))).join(", ");
    let weekly = if days.is_empty() { String::new() } else { format!(", and then every {names}") };
    let name = format!("an alarm{}", label.map(|label| format!(" {}", quoted(&label))).unwrap_or_default());
    let what = format!("{name} for {}{weekly}", rings.strftime(STATED));
    // `in 20 minutes` moves on while the owner decides, and a question that changed would be refused.
    let question =
        if when.is_relative { format!("set {name} {}{weekly}", quoted(&written)) } else { format!("set {what}") };
    let plan = Plan::new(format!("set {what}"), async move {
        let (zone, rings) = (rings.time_zone().clone(), rings.timestamp());
        let judge = |schedule: &Schedule, new: &[&Wakeup]| match schedule.next_alarm {
            next if next == Some(rings) || schedule.wakeups.iter().any(|it| it.time == Some(rings)) => Evidence::Seen,
            Some(next) if next < rings => Evidence::Hidden {
                by: format!("the next alarm, at {}", next.to_zoned(zone.clone()).strftime(STATED)),
                has_reacted: !new.is_empty(),
            },
            _ => Evidence::Missing,
        };
        let left = SignedDuration::from_mins((Timestamp::now().duration_until(rings).as_secs() + 30) / 60);
        app.ask(&call, &intent, &format!("{what} (in {left:#})"), judge).await
    });
    Ok(plan.for_owner(question))
}

/// When a clock app will ring, given only the time of day. It must be the day that was asked for, if one was.
fn first_ring(when: &When, days: &[Weekday], now: &Zoned) -> Result<Zoned> {
    let Some(time) = when.time else { bail!("An alarm needs a time of day, such as 07:00.") };
    let time = jiff::civil::time(time.hour(), time.minute(), 0, 0);
    let is_due = |day: &jiff::civil::Date| {
        day.to_datetime(time) > now.datetime() && (days.is_empty() || days.contains(&day.weekday()))
    };
    let day = now.date().series(jiff::Span::new().days(1)).find(is_due).expect("each weekday comes again");
    let rings = When::at_time(time).moment(day, time, now.time_zone())?;
    match when.day {
        Some(asked) if asked != day => bail!(
            "Nothing was set: an alarm takes no date, so it would ring on {}, and not on {}. Give repeat for a weekly \
             alarm, or use add_calendar_event with a reminder.",
            rings.strftime(STATED),
            asked.strftime("%a %F")
        ),
        _ => Ok(rings),
    }
}

pub async fn set_timer(call: Call, SetTimer { duration, common }: SetTimer) -> Result<Plan> {
    let Some(length) = when::length(&duration).filter(|length| length.is_positive() && *length <= LONGEST_TIMER) else {
        let duration = quoted(shorten(&duration, 80));
        bail!("duration cannot be {duration}. Give 1 second to 24 hours, with the unit: 90s, 10 minutes, 1h30m.");
    };
    let label = text("label", common.label, LABEL_LIMIT)?;
    let (clock, app) = tokio::try_join!(Clock::of_phone(call.exec()), ClockApp::find(&call, SET_TIMER, common.app))?;
    let intent = alarms::timer(&app.component, length, label.as_deref());
    let what = format!("a timer{} of {length:#}", label.map(|it| format!(" {}", quoted(&it))).unwrap_or_default());
    Ok(Plan::new(format!("set {what}"), async move {
        let ends = &clock.now() + length;
        // Some clock apps wake for a timer by the time of day.
        let is_near = |time: Timestamp| time.duration_since(ends.timestamp()).unsigned_abs() <= 2 * PATIENCE;
        let has_timer = |schedule: &Schedule| schedule.wakeups.iter().any(|wakeup| wakeup.time.is_none());
        let judge = |schedule: &Schedule, new: &[&Wakeup]| match new.iter().any(|it| it.time.is_none_or(is_near)) {
            true => Evidence::Seen,
            false if has_timer(schedule) => Evidence::Hidden { by: "the next timer".into(), has_reacted: false },
            false => Evidence::Missing,
        };
        app.ask(&call, &intent, &format!("{what}, to end at {}", ends.strftime("%a %F %T%:z")), judge).await
    }))
}

/// What Android's alarm manager shows of a request.
enum Evidence {
    Seen,
    /// An earlier one is shown in its place. `has_reacted`: the clock app has scheduled something since.
    Hidden {
        by: String,
        has_reacted: bool,
    },
    Missing,
}

struct ClockApp {
    package: String,
    component: String,
}

impl ClockApp {
    /// It is named in the intent, since with several apps Android would wait for a choice on the screen.
    async fn find(call: &Call, action: &'static str, written: Option<String>) -> Result<Self> {
        let intent = Intent::Action { action, options: Vec::new() };
        let of =
            |component: String| Self { package: component.split('/').next().unwrap_or_default().into(), component };
        let mut apps: Vec<Self> = pm::activities(call.exec(), &intent).await?.into_iter().map(of).collect();
        apps.dedup_by(|one, other| one.package == other.package);
        let kind = if action == SET_ALARM { "alarms" } else { "timers" };
        let Some(first) = apps.first().map(|app| app.package.clone()) else {
            bail!(
                "No clock app on this phone takes {kind} from other apps, so nothing was set. Install or enable one."
            );
        };
        if let Some(written) = given(written) {
            let named = find(call, &mut catalogue(call).await?, &written, Match::Loose).await?;
            let app = apps.into_iter().find(|app| app.package == named.package.name);
            return app.ok_or_else(|| Error::new(format!("{} takes no {kind}. Leave app out.", named.title())));
        }
        let access = call.apps().await;
        apps.retain(|app| access.check_limits(&app.package).is_ok());
        if apps.is_empty() {
            access.check_limits(&first)?;
        }
        let default = if apps.len() > 1 { pm::default_activity(call.exec(), &intent).await?.map(of) } else { None };
        let is_default = |app: &Self| default.as_ref().is_some_and(|default| default.package == app.package);
        match apps.iter().position(|app| apps.len() == 1 || is_default(app)) {
            Some(index) => Ok(apps.swap_remove(index)),
            None => bail!(
                "Several apps take {kind} and none is the default, so nothing was set. Give one as app: {}.",
                Vec::from_iter(apps.iter().map(|app| &*app.package)).join(", ")
            ),
        }
    }

    /// Sends the intent, and watches the alarm manager. `judge` is also given the app's wake-ups that are new.
    async fn ask(
        &self,
        call: &Call,
        intent: &Intent,
        what: &str,
        judge: impl Fn(&Schedule, &[&Wakeup]) -> Evidence,
    ) -> Result<Reply> {
        let (exec, package) = (call.exec(), &self.package);
        let unconfirmed = |why: &str| Ok(Reply::text(format!("Asked {package} to set {what}. Not confirmed: {why}")));
        if !exec.has_shell_rights().await {
            am::start_as_termux(exec, intent).await?;
            return unconfirmed(&format!("that needs shell rights (see android-mcpd doctor). {AS_TERMUX}."));
        }
        let before = alarms::schedule(exec, package).await;
        let as_termux = getprop::properties(exec).await?.api_level().is_some_and(|level| level < SHELL_MAY_SET_FROM)
            && exec.paths.prefix.join("bin/am").exists();
        if as_termux {
            am::start_as_termux(exec, intent).await?
        } else {
            am::send(exec, intent).await?
        }
        let before = match before {
            Ok(before) => before.wakeups,
            Err(error) => return unconfirmed(&error.to_string()),
        };
        let end = Instant::now() + PATIENCE;
        loop {
            let is_last = Instant::now() >= end || call.is_called_off();
            let schedule = match alarms::schedule(exec, package).await {
                Ok(schedule) => schedule,
                Err(error) => return unconfirmed(&error.to_string()),
            };
            let new: Vec<&Wakeup> = schedule.wakeups.iter().filter(|wakeup| !before.contains(wakeup)).collect();
            match judge(&schedule, &new) {
                Evidence::Seen => return Ok(Reply::text(format!("Set {what} in {package}."))),
                Evidence::Hidden { by, has_reacted } if has_reacted || is_last => {
                    let reaction = if has_reacted { " The app did schedule something new." } else { "" };
                    return unconfirmed(&format!("Android shows only {by}.{reaction}"));
                }
                Evidence::Missing if is_last => {
                    let cause = if as_termux { AS_TERMUX } else { "Some clock apps first ask on the unlocked screen" };
                    let missing = format!("{package} was asked to set {what}, but Android shows none. {cause}");
                    return Err(Error::outcome_unknown(missing));
                }
                _ => sleep(BETWEEN_LOOKS).await,
            }
        }
    }
}
