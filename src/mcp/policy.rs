//! Which caller may use which tool.

use super::catalogue::{Catalogue, Entry};
use crate::error::{Because, Result, bail};
use crate::state::{Options, Restrictions};
use crate::tools::{Caller, Effect};

pub struct Policy {
    enable: Vec<String>,
    restrictions: Restrictions,
}

impl Policy {
    /// An unknown name is an error: a misspelt `--disable` must not leave a tool on.
    pub fn new(options: &Options, catalogue: &Catalogue) -> Result<Self> {
        let enable = catalogue.proper_names(&options.enable).because("enable")?;
        Ok(Self { enable, restrictions: catalogue.properly_named(options.restrictions())? })
    }

    pub fn check(&self, caller: &Caller, entry: &Entry) -> Result<()> {
        let (tool, toolset) = (entry.tool.name, entry.toolset.name);
        match self.refusal(caller, entry) {
            None => Ok(()),
            Some(Refusal::Disabled) => {
                bail!(
                    "{tool} is switched off. The owner can switch it on by taking it, or {toolset}, out of --disable."
                )
            }
            Some(Refusal::NotEnabled) => {
                bail!("{tool} is switched off. The owner can switch it on by restarting with --enable {toolset}.")
            }
            Some(Refusal::ReadOnly) => {
                bail!("{tool} is switched off, since it changes things. The owner can restart without --read-only.")
            }
            Some(Refusal::NotGranted) => {
                bail!(
                    "This token may not use {tool}. The owner can make one that may: android-mcpd token add NAME {toolset}"
                )
            }
        }
    }

    pub fn permits(&self, caller: &Caller, entry: &Entry) -> bool {
        self.refusal(caller, entry).is_none()
    }

    /// The tools that the caller may use, and the toolsets of which it may use all.
    pub fn permitted(&self, caller: &Caller, catalogue: &Catalogue) -> Vec<&'static str> {
        let (allowed, refused): (Vec<_>, Vec<_>) =
            catalogue.entries().iter().partition(|entry| self.permits(caller, entry));
        let toolsets = allowed.chunk_by(|a, b| a.toolset.name == b.toolset.name).map(|entries| entries[0].toolset.name);
        let whole = toolsets.filter(|name| refused.iter().all(|entry| entry.toolset.name != *name));
        whole.chain(allowed.iter().map(|entry| entry.tool.name)).collect()
    }

    pub fn is_dry_run(&self, caller: &Caller) -> bool {
        self.any(caller, |restrictions| restrictions.dry_run)
    }

    pub fn is_read_only(&self, caller: &Caller) -> bool {
        self.any(caller, |restrictions| restrictions.read_only)
    }

    pub fn needs_confirmation(&self, caller: &Caller, entry: &Entry) -> bool {
        self.any(caller, |restrictions| entry.is_among(&restrictions.confirm))
    }

    fn refusal(&self, caller: &Caller, entry: &Entry) -> Option<Refusal> {
        if self.any(caller, |restrictions| entry.is_among(&restrictions.disable)) {
            Some(Refusal::Disabled)
        } else if !entry.toolset.on_by_default && !entry.is_among(&self.enable) {
            Some(Refusal::NotEnabled)
        } else if entry.tool.effect != Effect::Reads && self.is_read_only(caller) {
            Some(Refusal::ReadOnly)
        } else if caller.grant.tools.as_ref().is_some_and(|names| !entry.is_among(names)) {
            Some(Refusal::NotGranted)
        } else {
            None
        }
    }

    fn any(&self, caller: &Caller, holds: impl Fn(&Restrictions) -> bool) -> bool {
        holds(&self.restrictions) || holds(&caller.restrictions)
    }
}

enum Refusal {
    Disabled,
    NotEnabled,
    ReadOnly,
    NotGranted,
}

impl Catalogue {
    pub fn properly_named(&self, restrictions: Restrictions) -> Result<Restrictions> {
        let disable = self.proper_names(&restrictions.disable).because("disable")?;
        let confirm = self.proper_names(&restrictions.confirm).because("confirm")?;
        Ok(Restrictions { disable, confirm, ..restrictions })
    }
}
