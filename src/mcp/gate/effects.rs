//! The check of one tool. A call passes it for its own tool, and for each other whose work it does.

use super::Gate;
use crate::error::{Result, bail};
use crate::mcp::catalogue::Entry;
use crate::tools::{Call, Effect, ScreenUse, Use, Verdict};

impl Gate {
    /// The tools that guard what `name` stands for. A toolset stands for all that its tools read.
    fn guards(&self, name: &str) -> Vec<&Entry> {
        let reads = |entry: &&Entry| entry.toolset.name == name && entry.tool.effect == Effect::Reads;
        let guards: Vec<_> = match self.catalogue.named(name) {
            Some(entry) => vec![entry],
            None => self.catalogue.entries().iter().filter(reads).collect(),
        };
        assert!(!guards.is_empty(), "{name} is no tool, and no toolset that reads");
        guards
    }

    /// `Allowed` or `AwaitsOwner`, or why not.
    fn judge(&self, call: &Call, name: &str) -> Result<Verdict> {
        let guards = self.guards(name);
        for entry in &guards {
            self.policy.check(&call.caller, entry)?;
            check_pause(call, entry)?;
        }
        // The owner's yes to the call's own tool covers the others under the same name in --confirm.
        let own = call.effects.lock().uses.first().filter(|own| own.verdict == Verdict::Allowed).map(|own| own.name);
        let approved = own.and_then(|own| self.catalogue.named(own));
        let is_open = |rule: &[String]| {
            guards.iter().any(|entry| entry.is_among(rule)) && !approved.is_some_and(|own| own.is_among(rule))
        };
        Ok(if call.caller.restrictions.confirm.chunks(1).any(is_open) {
            Verdict::AwaitsOwner
        } else {
            Verdict::Allowed
        })
    }

    /// Checks `name` and notes it among the call's effects.
    pub(super) fn admit_use(&self, call: &Call, name: &'static str, what: &'static str) -> Result<Verdict> {
        let judged = self.judge(call, name);
        let uses = &mut call.effects.lock().uses;
        let place = uses.iter().position(|known| known.name == name).unwrap_or_else(|| {
            uses.push(Use { name, what, verdict: Verdict::AwaitsOwner });
            uses.len() - 1
        });
        let verdict = &mut uses[place].verdict;
        *verdict = match judged {
            Err(_) => Verdict::Refused,
            Ok(_) if *verdict == Verdict::Allowed => Verdict::Allowed,
            Ok(judged) => judged,
        };
        judged.map(|_| *verdict)
    }

    pub(super) fn admit_effect(&self, call: &Call, name: &'static str, what: &'static str) -> Result<()> {
        let because = |cause: &str| format!("This would {what}, which needs {name}. {cause}");
        let verdict = self.admit_use(call, name, what).map_err(|error| error.reworded(because))?;
        let changes = self.guards(name).iter().any(|entry| entry.tool.effect != Effect::Reads);
        match call.effects.lock().is_acting {
            true if verdict == Verdict::AwaitsOwner => {
                bail!(NotApproved => "{}", because("The owner has not approved that."))
            }
            true if changes && call.caller.restrictions.dry_run => bail!("{}", because("This is a dry run.")),
            _ => Ok(()),
        }
    }

    pub(super) fn needs_no_question(&self, call: &Call, name: &str) -> bool {
        self.judge(call, name).is_ok_and(|verdict| verdict == Verdict::Allowed)
    }

    /// Why a call that was admitted may not go on, if it may not.
    pub(super) fn check_standing(&self, call: &Call, entry: &Entry) -> Result<()> {
        if self.stopping.is_cancelled() {
            bail!("The daemon is stopping, so nothing was done. Try again when it is back.");
        }
        if call.is_revoked() {
            bail!(Revoked => "This token was revoked or has expired, so nothing was done. The owner can make a new one.");
        }
        check_pause(call, entry)
    }
}

fn check_pause(call: &Call, entry: &Entry) -> Result<()> {
    let acts = entry.tool.effect != Effect::Reads || entry.tool.screen_use == ScreenUse::Asks;
    if acts && call.is_paused() {
        bail!(Paused => "The owner has paused agents' actions, so nothing was done. They can resume in the console.");
    }
    Ok(())
}
