//! `wait_for_message`: watches the notifications and the SMS inbox side by side, until either has something new.

mod cursor;
mod filter;
mod news;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use self::cursor::Cursor;
pub use self::cursor::Cursors;
use self::filter::Filter;
use self::news::{Found, News};
use super::clock::Clock;
use super::notifications::{REDACTED, row, without_bridge};
use super::page::{excerpt, party};
use crate::android::bridge::{Failure, Listener};
use crate::android::getprop;
use crate::android::notifications::{Notification, is_sms_app};
use crate::android::pm::AppAccess;
use crate::error::{Error, Result, bail};
use crate::termux::sms;
use crate::tools::logs::moment;
use crate::tools::{Call, Reply, TEXT_LIMIT};

/// Between two looks, where nothing wakes the wait.
const PACE: Duration = Duration::from_secs(3);
/// The longest wait and one look must fit in a call.
const LOOK_LIMIT: Duration = Duration::from_secs(12);
const LAST_LOOK_MARGIN: Duration = Duration::from_secs(1);
/// How many of the newest text messages are read; the second count if all of the first are new.
const INBOX_COUNTS: [usize; 2] = [20, 1000];
const MOST_ROWS: usize = 20;
/// Room for the lines below the rows.
const NOTE_ROOM: usize = 2000;
const FIRST_LEVEL_THAT_REDACTS: u32 = 35;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// Only this app's notifications (package or name), or "sms".
    #[serde(default)]
    app: String,
    /// The sender's name or number, or part of it.
    #[serde(default)]
    from: String,
    /// Words that must all be in it.
    #[serde(default)]
    query: String,
    /// The cursor of the last reply, to go on waiting. An age (2m) or a time also counts what came since then.
    #[serde(default)]
    since: String,
    /// Seconds; default 30.
    #[schemars(range(min = 0, max = 45))]
    timeout: Option<f64>,
}

struct Wait<'a> {
    call: &'a Call,
    clock: Clock,
    apps: AppAccess,
    filter: Filter,
    end: Instant,
    news: Mutex<News>,
    /// Cancelled once something is found.
    over: CancellationToken,
    /// Whether the bridge tells of each notification, and so of each text message that raises one.
    is_woken: AtomicBool,
    sms_came: Notify,
    reads_inbox: AtomicBool,
}

pub async fn wait_for_message(call: Call, Arguments { app, from, query, since, timeout }: Arguments) -> Result<Reply> {
    let (began, now) = (Instant::now(), Timestamp::now());
    let Ok(patience) = Duration::try_from_secs_f64(timeout.unwrap_or(30.0)) else {
        bail!("The argument timeout must be 0 to 45 seconds.");
    };
    let position = match Cursor::parse(&since) {
        Some(cursor) => call.phone.message_cursors.position(cursor),
        None if since.trim().is_empty() => Cursor::at(now).into(),
        None => Cursor::at(moment::parse(&since)?.time()).into(),
    };
    let (filter, clock) = tokio::try_join!(Filter::new(&call, &app, &from, &query), Clock::of_phone(call.exec()))?;
    let apps = call.apps().await;
    apps.resolved.clone()?;
    let wait = Wait {
        call: &call,
        clock,
        apps,
        reads_inbox: AtomicBool::new(filter.takes_sms()),
        filter,
        end: (began + patience).min(call.deadline - LAST_LOOK_MARGIN),
        news: Mutex::new(News::after(position)),
        over: CancellationToken::new(),
        is_woken: AtomicBool::new(false),
        sms_came: Notify::new(),
    };
    let has_rights = call.exec().has_shell_rights().await;
    // Asking termux-api for notifications may open Settings, which a wait for an SMS can do without.
    let shade = (has_rights || !wait.filter.is_only_sms()).then(|| wait.watch_shade());
    let inbox = wait.filter.takes_sms().then_some(async {
        wait.watch_inbox().await.inspect_err(|_| wait.reads_inbox.store(false, Ordering::Relaxed))
    });
    let (shade, inbox) = tokio::join!(wait.until_over(shade), wait.until_over(inbox));

    let sources = [("Notifications", shade), ("Text messages", inbox)];
    let failure = |(what, outcome): &(&str, Option<Result<()>>)| {
        outcome.as_ref()?.as_ref().err().map(|error| format!("{what} could not be watched. {error}"))
    };
    let mut notes: Vec<String> = sources.iter().filter_map(failure).collect();
    if !sources.iter().any(|(_, outcome)| matches!(outcome, Some(Ok(())))) {
        bail!("{}", notes.join("\n"));
    }
    let (found, position) = wait.news().finish();
    let is_redacted = |found: &Found| matches!(found, Found::Notification(notification, _) if notification.is_redacted);
    // In a language whose wording is not known here, a redacted notification just fails to match.
    let may_have_missed = found.is_empty() && !has_rights && !wait.filter.is_only_sms() && redacts(&call).await;
    if may_have_missed || found.iter().any(is_redacted) {
        notes.push(REDACTED.to_owned());
    }
    let mut lines = rows(&found, &wait.clock);
    if found.is_empty() {
        lines.push(format!("No new message in {} s.", patience.as_secs_f64()));
    }
    lines.extend(notes);
    lines.push(format!("To go on waiting, pass since={}", call.phone.message_cursors.keep(position)));
    Ok(Reply::text(lines.join("\n")))
}

impl Wait<'_> {
    async fn until_over(&self, watch: Option<impl Future<Output = Result<()>>>) -> Option<Result<()>> {
        Some(self.over.run_until_cancelled(watch?).await.unwrap_or(Ok(())))
    }

    async fn watch_shade(&self) -> Result<()> {
        self.needs("list_notifications")?;
        loop {
            let listened = match self.call.phone.driver.bridge().listen().await {
                Ok((listener, active)) => self.listen(&listener, active).await,
                Err(failure) => Err(failure),
            };
            match listened {
                Ok(()) => return Ok(()),
                // The bridge was restarted, and can listen again.
                Err(Failure::Changed) if Instant::now() < self.end => continue,
                Err(_) => self.is_woken.store(false, Ordering::Relaxed),
            }
            let active = self.look(without_bridge(self.call, &self.clock)).await?;
            self.take_notifications(active, Some(false));
            if Instant::now() >= self.end {
                return Ok(());
            }
            sleep_until(self.end.min(Instant::now() + PACE)).await;
        }
    }

    async fn listen(&self, listener: &Listener, active: Vec<Notification>) -> Result<(), Failure> {
        self.is_woken.store(true, Ordering::Relaxed);
        self.take_notifications(active, Some(true));
        while let Some(left) = self.end.checked_duration_since(Instant::now()).filter(|_| !self.over.is_cancelled()) {
            // The limit is sent in whole milliseconds, and must not fall short of the end.
            self.take_notifications(listener.posted(left + Duration::from_millis(1)).await?, None);
        }
        if !self.over.is_cancelled() {
            self.take_notifications(listener.active().await?, Some(true));
        }
        Ok(())
    }

    /// `by_bridge` is given with the whole shade, and `None` with those that were just posted.
    fn take_notifications(&self, mut notifications: Vec<Notification>, by_bridge: Option<bool>) {
        notifications.retain(|notification| self.apps.sees(&notification.package));
        let has_sms = by_bridge.is_none() && notifications.iter().any(|it| is_sms_app(&it.package));
        if self.reads_inbox.load(Ordering::Relaxed) {
            // The inbox has the code that Android took out of these.
            notifications.retain(|it| !(it.is_redacted && is_sms_app(&it.package)));
        }
        let mut news = self.news();
        match by_bridge {
            Some(by_bridge) => news.take_shade(notifications, by_bridge, &self.filter),
            None => news.take_posted(notifications, &self.filter),
        }
        self.end_if_found(&news);
        if has_sms && !news.has_found() {
            self.sms_came.notify_one();
        }
    }

    async fn watch_inbox(&self) -> Result<()> {
        self.needs("list_sms")?;
        loop {
            // A muted conversation raises no notification, so the last look comes at the end.
            let is_last = Instant::now() >= self.end;
            for count in INBOX_COUNTS {
                let newest = self.look(sms::newest(self.call.exec(), count)).await?;
                let mut news = self.news();
                if count == INBOX_COUNTS[1] || newest.len() < count || news.has_old(&newest, &self.clock) {
                    news.take_inbox(newest, &self.filter, &self.clock);
                    self.end_if_found(&news);
                    break;
                }
            }
            if is_last {
                return Ok(());
            }
            tokio::select! {
                () = self.sms_came.notified() => {}
                () = self.next_unwoken_look() => {}
                () = sleep_until(self.end) => {}
            }
        }
    }

    async fn next_unwoken_look(&self) {
        sleep(PACE).await;
        while self.is_woken.load(Ordering::Relaxed) {
            sleep(PACE).await;
        }
    }

    /// A look that hangs must not cost the call what the other source found, or its cursor.
    async fn look<T>(&self, look: impl Future<Output = Result<T>>) -> Result<T> {
        let limit = LOOK_LIMIT.min(self.call.time_left().saturating_sub(LAST_LOOK_MARGIN / 2));
        let late = |_| Error::new("The phone did not answer in time. Run android-mcpd doctor if that lasts.");
        timeout(limit, look).await.map_err(late)?
    }

    /// A source is watched only if the tool that lists it would pass with no question.
    fn needs(&self, tool: &'static str) -> Result<()> {
        if !self.call.shows(tool) {
            bail!("That needs {tool}, which the owner has turned off or wants to be asked about.");
        }
        Ok(())
    }

    fn end_if_found(&self, news: &News) {
        if news.has_found() {
            self.over.cancel();
        }
    }

    fn news(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn redacts(call: &Call) -> bool {
    let level = getprop::properties(call.exec()).await.ok().and_then(|properties| properties.api_level());
    level >= Some(FIRST_LEVEL_THAT_REDACTS)
}

/// Newest first, as the lists are.
fn rows(found: &[Found], clock: &Clock) -> Vec<String> {
    let (mut rows, mut room) = (Vec::new(), TEXT_LIMIT - NOTE_ROOM);
    for found in found.iter().take(MOST_ROWS) {
        let row = match found {
            Found::Notification(notification, id) => row(notification, id, clock),
            Found::Sms(message, time) => {
                let sender = party(message.name(), message.address());
                format!("{} SMS from {sender}: {}", clock.show(*time), excerpt(message.body()))
            }
        };
        match room.checked_sub(row.len() + 1) {
            Some(left) => room = left,
            None if !rows.is_empty() => break,
            None => room = 0,
        }
        rows.push(row);
    }
    if let more @ 1.. = found.len() - rows.len() {
        rows.push(format!("And {more} earlier, which list_notifications and list_sms give."));
    }
    rows
}
