//! `launch_app`.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{catalogue, find, refuse_protected};
use crate::android::am::{self, Launch};
use crate::android::crashes;
use crate::android::intent::{Intent, Link};
use crate::android::pm::{self, App, Match};
use crate::error::{Result, bail};
use crate::text::quoted;
use crate::tools::{Call, Content, Plan, Reply};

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
    observe: Option<bool>,
}

struct Target {
    intent: Intent,
    /// `None` for a link that several apps could open.
    package: Option<String>,
    title: String,
}

pub async fn launch_app(call: Call, Arguments { app, url, restart, observe }: Arguments) -> Result<Plan> {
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
    if !restart && !call.exec().has_shell_rights().await {
        return Ok(Plan::new(summary, async move {
            am::start_as_termux(call.exec(), &target.intent).await?;
            Ok(Reply::text(format!(
                "Handed {} to Android, with no receipt and no screen, for lack of shell rights. Android ignores this \
                 while Termux is in the background, unless Termux may \"Display over other apps\".",
                target.title
            )))
        }));
    }
    call.screen().may_act().await?;
    Ok(Plan::new(summary, launch(call, target, restart, observe.unwrap_or(true))))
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

async fn launch(call: Call, target: Target, restart: bool, observe: bool) -> Result<Reply> {
    let (exec, mut began, mut package) = (call.exec(), Timestamp::now(), target.package);
    let action = async {
        if let Some(package) = package.as_deref().filter(|_| restart) {
            am::force_stop(exec, package).await?;
        }
        began = Timestamp::now();
        let launch = am::start(exec, &target.intent).await;
        let launch = launch.map_err(|error| if restart { error.after("The app was force-stopped.") } else { error })?;
        package = package.take().or_else(|| Some(package_of(launch.activity.as_ref()?).into()));
        Ok(describe(&target.title, &launch))
    };
    let mut reply = Reply::from(call.screen().perform(observe, action).await?);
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
