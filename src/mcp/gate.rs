//! The one place that every call passes, from any transport: policy, arguments, consent, deadline, limits and audit.

mod audit;
mod effects;
mod transfer;

use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use serde_json::Value;
use tokio::sync::{RwLock, RwLockWriteGuard};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::Instrument;

use self::audit::Audited;
use super::catalogue::{Catalogue, Entry};
use super::timeline::Timeline;
use super::{Policy, coerce, confirm, limits};
use crate::blocking;
use crate::error::{Done, Error, Kind, Reason, Result, bail};
use crate::exec::trace;
use crate::state::audit::Outcome;
use crate::tools::{
    CALL_LIMIT, Call, Caller, Effect, Effects, Phone, Plan, Planning, Progress, Reply, ScreenUse, Steps, Verdict, Work,
};

/// How long a question waits for running actions to end.
const QUIET_WAIT: Duration = Duration::from_secs(10);
/// How often a running call looks whether its token was revoked or Pause switched on. Other processes do both.
const WATCH_PERIOD: Duration = Duration::from_millis(100);
/// How long a daemon that stops waits for actions to reach their next step.
const STOP_WAIT: Duration = Duration::from_secs(2);
/// For a last reply to be written.
const REPLY_WAIT: Duration = Duration::from_millis(200);

pub struct Gate {
    pub phone: Arc<Phone>,
    pub catalogue: Catalogue,
    pub policy: Policy,
    pub timeline: Arc<Timeline>,
    pub(super) shown: super::changes::Shown,
    /// The calls under way.
    calls: TaskTracker,
    /// Numbers the calls in the debug log.
    calls_begun: AtomicU64,
    stopping: CancellationToken,
    /// Shared by running actions, and held alone while the owner is asked, so that no agent can answer for them.
    acting: RwLock<()>,
}

impl Gate {
    /// For a daemon whose options bind every caller.
    pub fn new(phone: Phone) -> Result<Arc<Self>> {
        let catalogue = Catalogue::default();
        Ok(Self::with(Policy::new(&phone.options, &catalogue)?, phone, catalogue))
    }

    /// For a daemon that a client hosts. The host's options bind no other caller, and give none anything.
    pub fn hosted(phone: Phone) -> Arc<Self> {
        Self::with(Policy { bounds: None }, phone, Catalogue::default())
    }

    fn with(policy: Policy, phone: Phone, catalogue: Catalogue) -> Arc<Self> {
        let (calls, calls_begun, stopping, acting) = Default::default();
        Arc::new(Self {
            shown: Default::default(),
            phone: Arc::new(phone),
            catalogue,
            policy,
            timeline: Arc::default(),
            calls,
            calls_begun,
            stopping,
            acting,
        })
    }

    pub fn listing(&self, caller: &Caller) -> Vec<rmcp::model::Tool> {
        let permitted = self.catalogue.entries().iter().filter(|entry| self.policy.permits(caller, entry));
        permitted.map(|entry| entry.listing().clone()).collect()
    }

    /// Starts a call's clock.
    pub fn begin(self: &Arc<Self>, caller: Arc<Caller>, cancelled: CancellationToken, progress: Progress) -> Call {
        let (deadline, effects) = (Instant::now() + CALL_LIMIT, Effects::default());
        Call {
            phone: self.phone.clone(),
            caller,
            deadline,
            cancelled,
            progress,
            steps: self.clone(),
            effects,
            trace: None,
            is_replay: false,
        }
    }

    /// Waits, for at most `patience`, until no call is under way.
    pub async fn finish_calls(&self, patience: Duration) {
        if !self.calls.is_empty() {
            self.calls.close();
            let _ = timeout(patience, self.calls.wait()).await;
            tokio::time::sleep(REPLY_WAIT).await;
        }
    }

    /// Takes no more calls, and ends those under way at their next step.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.phone.jobs.cancel();
        let _ = tokio::join!(self.finish_calls(STOP_WAIT), timeout(STOP_WAIT, self.phone.jobs.finish()));
    }

    pub async fn call(&self, call: &Call, entry: &Entry, arguments: Value) -> Reply {
        let result = self.pass(call, entry, Work::Arguments(arguments)).await;
        limits::apply(result.unwrap_or_else(|error| Reply::failure(error.to_string())))
    }

    async fn pass(&self, call: &Call, entry: &Entry, work: Work<'_>) -> Result<Reply> {
        let id = self.calls_begun.fetch_add(1, Ordering::Relaxed);
        let span = tracing::debug_span!("call", tool = entry.tool.name, id);
        self.conduct(self.audited(call, entry), entry, work).instrument(span).await
    }

    /// A call of its own, also where `outer` is the call that it is a step of.
    fn audited(&self, outer: &Call, entry: &Entry) -> Audited {
        Audited {
            call: Call {
                cancelled: outer.cancelled.child_token(),
                effects: Effects::default(),
                // A flow brings its own to a step whose app it must learn.
                trace: Some(outer.trace.clone().filter(|_| outer.is_replay).unwrap_or_default()),
                ..outer.clone()
            },
            outcome: Outcome::Refused,
            is_read: entry.tool.effect == Effect::Reads,
            is_input: entry.toolset.name == "input",
            target: None,
            trouble: (None, None),
            timeline: self.timeline.clone(),
            began: Instant::now(),
            _under_way: self.calls.token(),
        }
    }

    async fn conduct(&self, mut audited: Audited, entry: &Entry, work: Work<'_>) -> Result<Reply> {
        let call = &audited.call.clone();
        if let Work::Arguments(arguments) = &work {
            audited.note_arguments(entry, arguments);
        }
        let attempt = async {
            self.admit(call, entry)?;
            match work {
                Work::Arguments(arguments) => {
                    let plan = |arguments| entry.tool.plan(call.clone(), arguments);
                    self.attempt(&mut audited, entry, coerced(entry, arguments).map_err(bad_arguments)?, plan).await
                }
                Work::Own(plan) => {
                    let plan = |_| Ok(std::future::ready(Ok(plan(call.clone()))).boxed());
                    self.attempt(&mut audited, entry, serde_json::json!({}), plan).await
                }
            }
        };
        let result = tokio::select! {
            biased;
            result = AssertUnwindSafe(attempt).catch_unwind() => result,
            never = self.watch(call, entry) => match never {},
        };
        let result = result
            .unwrap_or_else(|_| Err(Error::outcome_unknown("The daemon met a fault of its own; please report it")));
        let has_begun = matches!(audited.outcome, Outcome::Unknown | Outcome::Failed);
        let was_refused = || call.effects.lock().uses.iter().any(|known| known.verdict == Verdict::Refused);
        audited.outcome = match &result {
            Err(error) if error.done() == Done::Unknown => Outcome::Unknown,
            _ if !has_begun => audited.outcome,
            Err(error) if error.done() == Done::Nothing && was_refused() => Outcome::Refused,
            Ok(Reply { failed: true, .. }) | Err(_) => Outcome::Failed,
            Ok(_) => Outcome::Done,
        };
        audited.note_result(&result);
        if let Some(job) = call.effects.lock().job.take() {
            tokio::spawn(audit_at_end(audited, job));
        }
        result
    }

    fn admit(&self, call: &Call, entry: &Entry) -> Result<()> {
        self.admit_use(call, entry.tool.name, "")?;
        self.check_standing(call, entry)
    }

    /// Cancels the call once it may not go on.
    async fn watch(&self, call: &Call, entry: &Entry) -> Infallible {
        loop {
            let _ = timeout(WATCH_PERIOD, self.stopping.cancelled()).await;
            if self.check_standing(call, entry).is_err() {
                call.cancelled.cancel();
                return std::future::pending().await;
            }
        }
    }

    /// Plans, asks and acts. It starts again when the plan, or a read, comes upon an effect that needs a question.
    async fn attempt(
        &self,
        audited: &mut Audited,
        entry: &Entry,
        arguments: Value,
        plan: impl Fn(Value) -> Result<Planning>,
    ) -> Result<Reply> {
        let (call, changes) = (&audited.call, entry.tool.effect != Effect::Reads);
        let plan = || {
            self.before_acting(call, entry, async {
                let planned = movable(plan(arguments.clone()).map_err(bad_arguments)?).await?;
                call.effects.lock().summary = Some(planned.question().into());
                Ok(planned)
            })
        };
        let awaits_owner = || call.effects.lock().uses.iter().any(|known| known.verdict == Verdict::AwaitsOwner);

        if changes && call.caller.restrictions.dry_run {
            let Plan { summary, .. } = plan().await?;
            audited.outcome = Outcome::DryRun;
            return Ok(Reply::text(format!("Dry run: nothing was done. Would {summary}.")));
        }
        loop {
            let mut approved = None;
            if awaits_owner() {
                let question = plan().await?.question().to_owned();
                let _quiet = self.quiet().await?;
                let asking = confirm::ask(call, entry.tool.name, &question, &arguments);
                self.before_acting(call, entry, asking.map_err(|error| error.for_reason(Reason::NotApproved))).await?;
                approved = Some(question);
            }
            let (_shared, _alone) = match entry.tool.screen_use {
                ScreenUse::Never => (None, None),
                ScreenUse::Asks => (None, Some(self.quiet().await?)),
                ScreenUse::Touches => match self.acting.try_read() {
                    Ok(shared) => (Some(shared), None),
                    Err(_) => {
                        bail!(Busy =>
                            "The owner is being asked a question on the phone, so nothing was done. Try again later.")
                    }
                },
            };
            // Planned afresh: the phone may have changed while the owner was deciding.
            let planned = plan().await?;
            if approved.is_some_and(|approved| approved != planned.question()) {
                bail!("The phone changed while the owner was asked, so nothing was done. Look, then call again.");
            }
            if awaits_owner() {
                continue;
            }
            call.effects.lock().is_acting = true;
            if changes {
                self.check_standing(call, entry)?;
                audited.outcome = Outcome::Unknown;
                return act(call, planned).await;
            }
            audited.outcome = Outcome::Failed;
            let result = self.before_acting(call, entry, movable(planned.action)).await;
            if !awaits_owner() {
                return result;
            }
            (audited.outcome, call.effects.lock().is_acting) = (Outcome::Refused, false);
        }
    }

    /// Bounds work that changes nothing, and so can be dropped at any moment.
    async fn before_acting<T>(&self, call: &Call, entry: &Entry, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = call.cancelled.cancelled() => {
                self.check_standing(call, entry)?;
                bail!("The call was cancelled or paused. Nothing was done.")
            }
            () = tokio::time::sleep_until(call.deadline) => {
                bail!("The call reached its limit of {CALL_LIMIT:?}. Nothing was done; try again, or ask for less.")
            }
            result = work => result,
        }
    }

    async fn quiet(&self) -> Result<RwLockWriteGuard<'_, ()>> {
        let busy =
            |_| Error::new("The owner cannot be asked while another call is acting. Nothing was done; try again.");
        timeout(QUIET_WAIT, self.acting.write()).await.map_err(busy)
    }
}

/// A call that left a job running goes into the log once that has ended, with the job's outcome.
async fn audit_at_end(mut audited: Audited, job: BoxFuture<'static, Result<Reply>>) {
    audited.outcome = Outcome::Unknown;
    let result = job.await;
    audited.note_result(&result);
    audited.outcome = match result {
        Ok(_) => Outcome::Done,
        Err(error) if error.done() == Done::Unknown => Outcome::Unknown,
        Err(_) => Outcome::Failed,
    };
}

/// A handler that comes upon a large screen goes on off the runtime's thread.
async fn movable<T: Send + 'static>(work: BoxFuture<'static, Result<T>>) -> Result<T> {
    blocking::movable(trace::carried(work).in_current_span()).await
}

async fn act(call: &Call, plan: Plan) -> Result<Reply> {
    let cut_off = |_| Error::outcome_unknown(format_args!("The call was cut off at its limit of {CALL_LIMIT:?}"));
    timeout_at(call.deadline, movable(plan.action)).await.map_err(cut_off)?.map_err(|error| match error.kind() {
        Kind::TimedOut if error.done() != Done::Unknown => Error::outcome_unknown(error),
        _ => error,
    })
}

fn bad_arguments(error: Error) -> Error {
    error.for_reason(Reason::BadArguments)
}

fn coerced(entry: &Entry, arguments: Value) -> Result<Value> {
    match arguments {
        Value::Object(given) => coerce::arguments(entry.schema(), given).map(Value::Object),
        _ => bail!("The arguments of {} must be an object.", entry.tool.name),
    }
}

impl Steps for Gate {
    fn check(&self, call: &Call, tool: &str, arguments: Value) -> Result<&'static str> {
        let entry = self.catalogue.find(tool)?;
        let step = Call { effects: Effects::default(), ..call.clone() };
        self.admit(&step, entry)?;
        drop(entry.tool.plan(step, coerced(entry, arguments)?)?);
        Ok(entry.tool.name)
    }

    fn run<'a>(&'a self, call: &'a Call, tool: &'a str, arguments: Value) -> BoxFuture<'a, Reply> {
        Box::pin(async move {
            match self.catalogue.find(tool) {
                Ok(entry) => self.call(call, entry, arguments).await,
                Err(error) => Reply::failure(error.to_string()),
            }
        })
    }

    fn try_run<'a>(&'a self, call: &'a Call, tool: &'a str, work: Work<'a>) -> BoxFuture<'a, Result<Reply>> {
        Box::pin(async move { self.pass(call, self.catalogue.find(tool)?, work).await })
    }

    fn permits(&self, call: &Call, tool: &str) -> Result<()> {
        self.policy.check(&call.caller, self.catalogue.find(tool)?)
    }

    fn also(&self, call: &Call, name: &'static str, what: &'static str) -> Result<()> {
        self.admit_effect(call, name, what)
    }

    fn passes_unasked(&self, call: &Call, name: &str) -> bool {
        self.needs_no_question(call, name)
    }
}
