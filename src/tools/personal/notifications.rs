//! `list_notifications`, and the row that stands for a notification in every reply.

use schemars::JsonSchema;
use serde::Deserialize;

use super::clock::Clock;
use super::page::{Page, excerpt};
use super::search::Search;
use crate::android::notifications::{self, Notification, Profile};
use crate::android::pm::{self, Match};
use crate::error::Result;
use crate::termux;
use crate::text::{quoted, shorten};
use crate::tools::apps::{catalogue, find};
use crate::tools::{Call, Reply};

const BUTTON_LIMIT: usize = 100;
pub(super) const REDACTED: &str = "Android 15 and later hide a notification that seems to hold a one-time code from apps \
    such as Termux:API. Shell rights read it (see android-mcpd doctor), and list_sms has the code if it came by SMS.";

#[derive(Deserialize, JsonSchema)]
pub struct ListNotifications {
    /// Only this app's: its package or name.
    #[serde(default)]
    app: String,
    /// Words in the app's package, the title or the text.
    #[serde(default)]
    query: String,
    #[serde(flatten)]
    page: Page,
}

pub async fn list_notifications(
    call: Call,
    ListNotifications { app, query, page }: ListNotifications,
) -> Result<Reply> {
    let search = Search::new(&query)?;
    let only = package_of(&call, &app).await?;
    let clock = Clock::of_phone(call.exec()).await?;
    let mut shade = match call.phone.driver.bridge().listen().await {
        Ok((_, active)) => active,
        Err(_) => without_bridge(&call, &clock).await?,
    };
    let apps = call.apps().await;
    apps.resolved.clone()?;
    shade.retain(|Notification { package, .. }| apps.sees(package) && only.as_ref().is_none_or(|only| only == package));
    let left_out = shade.iter().filter(|notification| notification.profile == Profile::Other).count();
    let has_redacted = shade.iter().any(|notification| notification.is_redacted);
    shade.retain(|notification @ Notification { package, title, text, .. }| {
        !notification.is_blank() && search.is_in(&format!("{package} {title} {text}"))
    });
    shade.sort_by_key(|notification| std::cmp::Reverse(notification.time));
    let mut list = page.show("notifications", shade.iter().map(|it| row(it, &it.id(), &clock)));
    if left_out > 0 {
        list += &format!("\nLeft out: {left_out} of a work profile or another user. The shade may show them.");
    }
    if has_redacted {
        list += &format!("\n{REDACTED}");
    }
    Ok(Reply::text(list))
}

/// The package that an `app` argument names, unless it is blank.
pub(super) async fn package_of(call: &Call, app: &str) -> Result<Option<String>> {
    let app = app.trim();
    if app.is_empty() {
        return Ok(None);
    }
    let package = match catalogue(call).await {
        // Without shell rights some phones list no packages.
        Err(_) if pm::is_package_name(app) => app.to_owned(),
        catalogue => find(call, &mut catalogue?, app, Match::Loose).await?.package.name,
    };
    call.apps().await.check(&package)?;
    Ok(Some(package))
}

/// termux-api needs Notification access, and without it opens Settings and hangs. The shell user needs nothing.
pub(super) async fn without_bridge(call: &Call, clock: &Clock) -> Result<Vec<Notification>> {
    if call.exec().has_shell_rights().await {
        return notifications::active(call.exec()).await;
    }
    let convert = |listed: termux::notifications::Listed| {
        let notification = Notification {
            time: listed.when.in_zone(&clock.zone).filter(|time| time.as_second() > 0),
            is_redacted: listed.is_redacted(),
            key: listed.key,
            package: listed.package_name,
            title: listed.title,
            text: listed.content,
            ..Notification::default()
        };
        notification.with_lines(listed.lines)
    };
    Ok(termux::notifications::all(call.exec()).await?.into_iter().map(convert).collect())
}

pub fn row(notification: &Notification, id: &str, clock: &Clock) -> String {
    let Notification { package, time, title, text, profile, actions, .. } = notification;
    let clone = if *profile == Profile::Clone { " (clone)" } else { "" };
    let mut row = format!("{} {package}{clone} {} {} id={id}", clock.show(*time), excerpt(title), excerpt(text));
    if actions.iter().any(|action| action.takes_text) {
        row += ", takes a reply";
    }
    let buttons = actions.iter().filter(|action| !action.takes_text);
    let buttons: Vec<String> = buttons.map(|action| quoted(shorten(&action.title, BUTTON_LIMIT))).collect();
    if !buttons.is_empty() {
        row += &format!(", buttons {}", buttons.join(" "));
    }
    row
}
