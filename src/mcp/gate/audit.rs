//! Writes a call's lines to the audit log, however the call ends.

use tokio::time::Instant;
use tokio_util::task::task_tracker::TaskTrackerToken;

use crate::state::audit::{self, Outcome};
use crate::tools::{Call, Use, Verdict};

/// It writes when dropped, so a call that is cut off, by SIGTERM for one, is in the log too.
pub struct Audited {
    pub call: Call,
    /// What the call comes to if it ends now.
    pub outcome: Outcome,
    /// The console's live view would push the agents' calls out of the log.
    pub is_left_out: bool,
    pub began: Instant,
    pub _under_way: TaskTrackerToken,
}

impl Drop for Audited {
    fn drop(&mut self) {
        if self.is_left_out {
            return;
        }
        let Call { phone, caller, effects, .. } = &self.call;
        for Use { name, verdict, .. } in effects.lock().uses.iter().rev() {
            let outcome = match (verdict, self.outcome) {
                (Verdict::Shown, _) => Outcome::Done,
                (Verdict::Allowed, outcome) | (Verdict::AwaitsOwner, outcome @ Outcome::DryRun) => outcome,
                (Verdict::Refused | Verdict::AwaitsOwner, _) => Outcome::Refused,
            };
            audit::record(&phone.home, &caller.grant.name, name, outcome, self.began.elapsed());
        }
    }
}
