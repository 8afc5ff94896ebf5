//! The one place that every call passes, from any transport: policy, arguments, consent, deadline, limits and audit.

use std::future::ready;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tokio::sync::{RwLock, RwLockWriteGuard};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::catalogue::{Catalogue, Entry};
use super::{Policy, coerce, confirm, limits};
use crate::error::{Done, Error, Kind, Result, bail};
use crate::state::audit::{self, Outcome};
use crate::tools::{Call, Caller, Content, Effect, Phone, Plan, Planning, Progress, Reply, ScreenUse, Steps};

/// Clients give up at 60 s.
pub const CALL_LIMIT: Duration = Duration::from_secs(55);
/// How long a question waits for running actions to end.
const QUIET_WAIT: Duration = Duration::from_secs(10);

pub struct Gate {
    pub phone: Arc<Phone>,
    pub catalogue: Catalogue,
    pub policy: Policy,
    /// The calls under way.
    pub calls: TaskTracker,
    /// Shared by running actions, and held alone while the owner is asked, so that no agent can answer for them.
    acting: RwLock<()>,
}

impl Gate {
    pub fn new(phone: Phone) -> Result<Arc<Self>> {
        let catalogue = Catalogue::default();
        let policy = Policy::new(&phone.options, &catalogue)?;
        Ok(Arc::new(Self {
            phone: Arc::new(phone),
            catalogue,
            policy,
            calls: TaskTracker::new(),
            acting: RwLock::default(),
        }))
    }

    pub fn listing(&self, caller: &Caller) -> Vec<rmcp::model::Tool> {
        let permitted = self.catalogue.entries().iter().filter(|entry| self.policy.permits(caller, entry));
        permitted.map(|entry| entry.listing().clone()).collect()
    }

    /// Starts a call's clock.
    pub fn begin(self: &Arc<Self>, caller: Arc<Caller>, cancelled: CancellationToken, progress: Progress) -> Call {
        let permitted = self.policy.permitted(&caller, &self.catalogue).into();
        let deadline = Instant::now() + CALL_LIMIT;
        Call { phone: self.phone.clone(), caller, deadline, cancelled, progress, steps: self.clone(), permitted }
    }

    pub async fn call(&self, call: &Call, entry: &Entry, arguments: Value) -> Reply {
        let plan = |arguments| entry.tool.plan(call.clone(), arguments);
        self.conduct(call, entry, self.admit(call, entry, arguments), plan).await
    }

    async fn conduct(
        &self,
        call: &Call,
        entry: &Entry,
        admitted: Result<Value>,
        plan: impl Fn(Value) -> Result<Planning>,
    ) -> Reply {
        let (began, _under_way) = (Instant::now(), self.calls.token());
        let mut outcome = Outcome::Refused;
        let attempt = async { self.attempt(call, entry, admitted?, plan, &mut outcome).await };
        let attempt = AssertUnwindSafe(attempt).catch_unwind().await;
        let result = attempt
            .unwrap_or_else(|_| Err(Error::outcome_unknown("The daemon met a fault of its own; please report it")));
        let outcome = match &result {
            Err(error) if error.done() == Done::Unknown => Outcome::Unknown,
            Ok(Reply { failed: true, .. }) | Err(_) if outcome == Outcome::Done => Outcome::Failed,
            _ => outcome,
        };
        // The console's live view would otherwise push the agents' calls out of the log.
        if !(call.caller.is_console() && entry.tool.effect == Effect::Reads) {
            audit::record(&self.phone.home, &call.caller.grant.name, entry.tool.name, outcome, began.elapsed());
        }
        limits::apply(result.unwrap_or_else(|error| Reply::failure(error.to_string())))
    }

    /// Sets `outcome` to what the call comes to, unless it fails from there on.
    async fn attempt(
        &self,
        call: &Call,
        entry: &Entry,
        arguments: Value,
        plan: impl Fn(Value) -> Result<Planning>,
        outcome: &mut Outcome,
    ) -> Result<Reply> {
        let changes = entry.tool.effect != Effect::Reads;
        let plan = || before_acting(call, async { plan(arguments.clone())?.await });

        if changes && self.policy.is_dry_run(&call.caller) {
            let Plan { summary, .. } = plan().await?;
            *outcome = Outcome::DryRun;
            return Ok(Reply::text(format!("Dry run: nothing was done. Would {summary}.")));
        }
        let mut approved = None;
        if self.policy.needs_confirmation(&call.caller, entry) {
            let summary = plan().await?.summary;
            let _quiet = self.quiet().await?;
            before_acting(call, confirm::ask(call, entry.tool.name, &summary, &arguments)).await?;
            approved = Some(summary);
        }

        let (_shared, _alone) = match entry.tool.screen_use {
            ScreenUse::Never => (None, None),
            ScreenUse::Asks => (None, Some(self.quiet().await?)),
            ScreenUse::Touches => match self.acting.try_read() {
                Ok(shared) => (Some(shared), None),
                Err(_) => {
                    bail!("The owner is being asked a question on the phone, so nothing was done. Try again later.")
                }
            },
        };
        // Planned afresh: the phone may have changed while the owner was deciding.
        let Plan { summary, action } = plan().await?;
        if approved.is_some_and(|approved| approved != summary) {
            bail!("The phone changed while the owner was asked, so nothing was done. Look, then call again.");
        }
        self.check_pause(call, entry)?;
        *outcome = Outcome::Done;
        if !changes {
            return before_acting(call, action).await;
        }
        let cut_off = |_| Error::outcome_unknown(format_args!("The call was cut off at its limit of {CALL_LIMIT:?}"));
        timeout_at(call.deadline, action).await.map_err(cut_off)?.map_err(|error| match error.kind() {
            Kind::TimedOut if error.done() != Done::Unknown => Error::outcome_unknown(error),
            _ => error,
        })
    }

    fn admit(&self, call: &Call, entry: &Entry, arguments: Value) -> Result<Value> {
        self.policy.check(&call.caller, entry)?;
        self.check_pause(call, entry)?;
        match arguments {
            Value::Object(given) => coerce::arguments(entry.schema(), given).map(Value::Object),
            _ => bail!("The arguments of {} must be an object.", entry.tool.name),
        }
    }

    fn check_pause(&self, call: &Call, entry: &Entry) -> Result<()> {
        let acts = entry.tool.effect != Effect::Reads || entry.tool.screen_use == ScreenUse::Asks;
        if acts && call.is_paused() {
            bail!("The owner has paused agents' actions, so nothing was done. They can resume in the console.");
        }
        Ok(())
    }

    async fn quiet(&self) -> Result<RwLockWriteGuard<'_, ()>> {
        let busy =
            |_| Error::new("The owner cannot be asked while another call is acting. Nothing was done; try again.");
        timeout(QUIET_WAIT, self.acting.write()).await.map_err(busy)
    }
}

/// Bounds work that changes nothing, and so can be dropped at any moment.
async fn before_acting<T>(call: &Call, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        biased;
        () = call.cancelled.cancelled() => bail!("The client cancelled the call. Nothing was done."),
        () = tokio::time::sleep_until(call.deadline) => {
            bail!("The call reached its limit of {CALL_LIMIT:?}. Nothing was done; try again, or ask for less.")
        }
        result = work => result,
    }
}

impl Steps for Gate {
    fn check(&self, call: &Call, tool: &str, arguments: Value) -> Result<&'static str> {
        let entry = self.catalogue.find(tool)?;
        drop(entry.tool.plan(call.clone(), self.admit(call, entry, arguments)?)?);
        Ok(entry.tool.name)
    }

    fn authorize<'a>(&'a self, call: &'a Call, tool: &'a str, summary: &'a str) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let entry = self.catalogue.find(tool)?;
            let admitted = self.policy.check(&call.caller, entry).map(|()| json!({}));
            let plan = |_| Ok(Box::pin(ready(Ok(Plan::new(summary, ready(Ok(Reply::default())))))) as Planning);
            match self.conduct(call, entry, admitted, plan).await.content.pop() {
                Some(Content::Text(refusal)) => Err(Error::new(refusal)),
                _ => Ok(()),
            }
        })
    }

    fn run<'a>(&'a self, call: &'a Call, tool: &'a str, arguments: Value) -> BoxFuture<'a, Reply> {
        Box::pin(async move {
            match self.catalogue.find(tool) {
                Ok(entry) => self.call(call, entry, arguments).await,
                Err(error) => Reply::failure(error.to_string()),
            }
        })
    }
}
