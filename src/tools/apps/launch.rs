//! `launch_app`.

use futures_util::TryFutureExt;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{catalogue, find, refuse_protected};
use crate::android::am::{self, Launch};
use crate::android::crashes;
use crate::android::intent::{Intent, Link};
use crate::android::pm::{self, App, Match};
use crate::driver::ScreenCall;
use crate::error::{Error, Result, bail};
use crate::exec::Exec;
use crate::text::quoted;
use crate::tools::{Call, Content, Plan, Reply};

const HOW_TO_LEAVE: &str = " Your calls now go to a hidden display. END_BACKGROUND closes it; launch_app with \
                            background=false hands an app to the owner.";

const STILL_IN_BACKGROUND: &str = "Your calls stay off the owner's screen until END_BACKGROUND, or launch_app with \
                                   background=false.";

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// Package, or name in any language
    #[serde(default)]
    app: String,
    /// Opens in app, if that is given
    #[serde(default)]
    url: String,
    /// Stop the app first, for a cold start
    #[serde(default)]
    restart: bool,
    /// Work on a hidden display
    background: Option<bool>,
    observe: Option<bool>,
}

struct Target {
    intent: Intent,
    /// `None` for a link that several apps could open.
    package: Option<String>,
    title: String,
}

pub async fn launch_app(call: Call, arguments: Arguments) -> Result<Plan> {
    if arguments.background != Some(true) || call.caller.is_console() || call.caller.restrictions.dry_run {
        return plan(call, arguments).await;
    }
    // First of all: however the launch fails, the calls that were meant to follow it must not reach the owner.
    call.main_screen().enter_background()?;
    let explain = |error: Error| error.reworded(|message| format!("{message}\n{STILL_IN_BACKGROUND}"));
    let mut plan = plan(call, arguments).await.map_err(explain)?;
    plan.action = Box::pin(plan.action.map_err(explain));
    Ok(plan)
}

async fn plan(call: Call, Arguments { app, url, restart, background, observe }: Arguments) -> Result<Plan> {
    let (name, url) = match (app.trim(), url.trim()) {
        ("", "") => bail!("Give app, url or both."),
        (link, "") if link.contains("://") => ("", link),
        both => both,
    };
    if restart {
        call.also("stop_app", "force-stop the app")?;
    }
    let link = (!url.is_empty()).then(|| Link::new(url)).transpose()?;
    let mut catalogue = catalogue(&call).await?;
    let fit = if restart { Match::Exact } else { Match::Loose };
    let app = if name.is_empty() { None } else { Some(find(&call, &mut catalogue, name, fit).await?) };
    match &app {
        Some(app) if restart => refuse_protected(app)?,
        None if restart => bail!("restart needs app, to know what to stop."),
        _ => {}
    }
    let target = match (link, app) {
        (Some(link), app) => opener(&call, link, app, &catalogue.apps).await?,
        (None, app) => entry(app.expect("there is a name where there is no link"))?,
    };
    let summary = format!("{} {}", if restart { "stop and open" } else { "open" }, target.title);
    let (screen, observe) = (call.screen(), observe.unwrap_or(true));
    if background.unwrap_or(screen.driver.is_background()) {
        return plan_in_background(call, target, summary, background.is_some(), restart, observe).await;
    }
    if let Some(package) = &target.package {
        call.main_screen().check_may_take(package).await?;
    }
    let is_leaving = screen.driver.is_background() && !call.caller.is_console();
    if !restart && !call.exec().has_shell_rights().await {
        return Ok(Plan::new(summary, async move {
            am::start_as_termux(call.exec(), &target.intent).await?;
            if is_leaving {
                screen.leave_background().await.map_err(|error| error.after("The app was handed to Android."))?;
            }
            Ok(Reply::text(format!(
                "Handed {} to Android, with no receipt and no screen, for lack of shell rights. Android ignores this \
                 while Termux is in the background, unless Termux may \"Display over other apps\".",
                target.title
            )))
        }));
    }
    if is_leaving {
        call.main_screen().may_act().await?;
        let summary = format!("close the hidden display, and {summary} on the owner's screen");
        return Ok(Plan::new(summary, hand_over(call, target, restart, observe)));
    }
    call.screen().may_act().await?;
    Ok(Plan::new(summary, async move { launch(&call, &screen, target, restart, observe).await }))
}

/// Only a call that `is_asked` to go to the background gets a new display: any other learns that its own is gone.
async fn plan_in_background(
    call: Call,
    target: Target,
    summary: String,
    is_asked: bool,
    restart: bool,
    observe: bool,
) -> Result<Plan> {
    let Some(package) = &target.package else {
        bail!("Several apps open {}, and Android would choose. In the background, name its app too.", target.title);
    };
    let (screen, main, summary) = (call.screen(), call.main_screen(), summary + " in the background");
    let wanted = match is_asked {
        true => Some(main.may_go_to_background().await?),
        false => screen.may_act().await.map(|()| None)?,
    };
    main.check_not_in_use(package).await?;
    Ok(Plan::new(summary, async move {
        let Some(wanted) = wanted else { return launch(&call, &screen, target, restart, observe).await };
        let holder = call.clone();
        let open = |screen| async move { launch(&call, &screen, target, restart, observe).await };
        let mut reply = main.in_background(wanted, move || holder.is_revoked(), open).await?;
        if let Some(Content::Text(text)) = reply.content.first_mut() {
            text.insert_str(text.find('\n').unwrap_or(text.len()), HOW_TO_LEAVE);
        }
        Ok(reply)
    }))
}

/// The app keeps its state if it is on the hidden display.
async fn hand_over(call: Call, target: Target, restart: bool, observe: bool) -> Result<Reply> {
    let (hidden, main) = (call.screen(), call.main_screen());
    let action = async {
        let is_moved = match target.package.as_deref().filter(|_| !restart) {
            Some(package) => hidden.hand_over(package).await?,
            None => false,
        };
        let said = match target.intent {
            Intent::Launcher(_) if is_moved => format!("Moved {} to the owner's screen.", target.title),
            _ => describe(&target.title, &start(call.exec(), &main, &target, restart).await?.0),
        };
        let (apps, left) = (call.apps().await, hidden.apps_here().await);
        let is_named = |package: &String| Some(package) != target.package.as_ref() && apps.sees(package);
        let ended: Vec<String> = left.into_iter().filter(is_named).collect();
        hidden.leave_background().await.map_err(|error| error.after(&said))?;
        let loss = if ended.is_empty() { String::new() } else { format!(", and with it {}", ended.join(", ")) };
        Ok(format!("{said} The hidden display is closed{loss}."))
    };
    Ok(main.perform(observe, action).await?.into())
}

fn entry(app: App) -> Result<Target> {
    let (mut title, entries) = (app.title(), app.launchers.len());
    let Some(component) = app.launchers.into_iter().next() else {
        bail!("{title} has no launcher icon, or is disabled. Open one of its links with url instead.");
    };
    if let Some((_, class)) = component.split_once('/').filter(|_| entries > 1) {
        title += &format!(" at {} (1 of its {entries} launcher entries)", quoted(class));
    }
    Ok(Target { intent: Intent::Launcher(Some(component)), package: Some(app.package.name), title })
}

async fn opener(call: &Call, link: Link, app: Option<App>, installed: &[App]) -> Result<Target> {
    let (shown, within) =
        (quoted(link.as_str()), app.as_ref().map(|app| format!(" in {}", app.title())).unwrap_or_default());
    let mut intent = Intent::View { link, package: app.map(|app| app.package.name) };
    let activities = pm::activities(call.exec(), &intent).await?;
    let opens = |app: &&App| activities.iter().any(|component| package_of(component) == app.package.name);
    let apps = call.apps().await;
    let (openers, closed): (Vec<&App>, Vec<_>) =
        installed.iter().filter(opens).partition(|app| apps.check_limits(&app.package.name).is_ok());
    openers.iter().try_for_each(|app| refuse_protected(app))?;
    if let (Some(app), []) = (closed.first(), &openers[..]) {
        apps.check_limits(&app.package.name)?;
    }
    let package = match openers[..] {
        [] if within.is_empty() => {
            bail!("No app opens {shown}. Check it; if it is not a link for web pages, name its app too.")
        }
        [] => bail!("Nothing opens {shown}{within}. Check the link against the app's intent filters."),
        [only] => Some(only.package.name.clone()),
        _ if !closed.is_empty() => bail!("Android might open {shown} in a closed app. Name its app too."),
        _ => None,
    };
    // Otherwise Android would choose, among the closed apps too.
    if let Intent::View { package: chosen, .. } = &mut intent
        && apps.is_limited()
    {
        chosen.clone_from(&package);
    }
    Ok(Target { intent, package, title: shown + &within })
}

fn package_of(component: &str) -> &str {
    component.split('/').next().unwrap_or_default()
}

/// Also gives the moment of the start, and whether the app had to be fetched from the owner's screen.
async fn start(exec: &Exec, screen: &ScreenCall, target: &Target, restart: bool) -> Result<(Launch, Timestamp, bool)> {
    let (package, display) = (target.package.as_deref(), screen.driver.display_id());
    let hidden_app = package.filter(|_| screen.driver.is_background());
    // Someone may have opened it while this call waited.
    let _taken = match package {
        Some(package) => Some(screen.take_app(package).await?),
        None => None,
    };
    if let Some(package) = package.filter(|_| restart) {
        am::force_stop(exec, package).await?;
    }
    let began = Timestamp::now();
    let started = match hidden_app {
        Some(package) => {
            screen.start_here(package, |is_here| am::start_on(exec, &target.intent, display, !is_here)).await
        }
        None => am::start(exec, &target.intent).await.map(|launch| (launch, false)),
    };
    let after_stop = |error: Error| if restart { error.after("The app was force-stopped.") } else { error };
    started.map(|(launch, is_fetched)| (launch, began, is_fetched)).map_err(after_stop)
}

async fn launch(call: &Call, screen: &ScreenCall, target: Target, restart: bool, observe: bool) -> Result<Reply> {
    let (exec, mut began, mut package) = (call.exec(), Timestamp::now(), target.package.clone());
    let action = async {
        let (launch, moment, is_fetched) = start(exec, screen, &target, restart).await?;
        began = moment;
        package = package.take().or_else(|| Some(package_of(launch.activity.as_ref()?).into()));
        let detour = if is_fetched { " It came up on the owner's screen, and was moved from there." } else { "" };
        Ok(describe(&target.title, &launch) + detour)
    };
    let mut reply = Reply::from(screen.perform(observe, action).await?);
    // Android reports a launch as done when the app dies at its start.
    if let Some(package) = package
        && call.apps().await.sees(&package)
        && let Ok(Some(crash)) = crashes::since(exec, &package, began).await
    {
        let told = if call.shows("get_crashes") { crash } else { format!("{package} crashed or hung at its start.") };
        reply.content.insert(0, Content::Text(told));
        reply.failed = true;
    }
    Ok(reply)
}

fn describe(title: &str, launch: &Launch) -> String {
    let state = launch.state.as_ref().map(|state| format!(" ({state} start)")).unwrap_or_default();
    match launch.milliseconds {
        _ if launch.timed_out => format!("Started {title}, but it has drawn nothing yet."),
        Some(milliseconds) => format!("Opened {title} in {milliseconds} ms{state}."),
        None if launch.was_running => format!("Opened {title}, which was running already."),
        None => format!("Opened {title}. Android gave no launch time."),
    }
}
