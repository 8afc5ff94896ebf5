//! What a caller may do. It is stored with the token and chosen by the token's maker, never by its holder.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::AppLimits;
use crate::error::{Result, bail};
use crate::text::quoted;

pub const OWNER: &str = "owner";
pub const NAME_LIMIT: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Calls tools, and nothing else.
    Agent,
    /// The owner's token. It also sets the phone up: the worker, the doctor, agents' tokens. A program holds it, so
    /// its tool calls are an agent's.
    Admin,
    /// The owner's own command on the phone, such as `call`. It needs no token.
    Terminal,
    /// The owner, logged in at the console. Pause holds every role but this.
    Console,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored")]
pub struct Grant {
    pub name: String,
    pub role: Role,
    /// The toolsets and tools that it is confined to. `None` is all that is switched on.
    #[serde(rename = "only")]
    pub tools: Option<Vec<String>>,
    #[serde(skip_serializing_if = "AppLimits::is_empty")]
    pub apps: AppLimits,
    /// When it ends, in Unix seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<i64>,
}

impl Grant {
    /// The owner's, in one of the owner's roles.
    pub fn owner(role: Role) -> Self {
        Self { name: OWNER.into(), role, tools: None, apps: AppLimits::default(), expires: None }
    }

    /// An agent's, for all that is switched on until `tools` or `apps` is set.
    pub fn agent(name: &str) -> Result<Self> {
        let name = name.trim().to_lowercase();
        let is_plain = |character: char| character.is_alphanumeric() || "-_.".contains(character);
        if name.is_empty() || name.chars().count() > NAME_LIMIT || !name.chars().all(is_plain) {
            bail!(
                "{} cannot name a token. Use up to {NAME_LIMIT} letters, digits, dots, dashes and underscores.",
                quoted(&name)
            );
        }
        if name == OWNER {
            bail!("\"{OWNER}\" is the name of the owner's own token. Choose another.");
        }
        Ok(Self { name, ..Self::owner(Role::Agent) })
    }

    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires <= Timestamp::now().as_second())
    }

    /// Its tools and apps, in words.
    pub fn scope(&self) -> String {
        let tools = self.tools.as_ref().map_or_else(|| "all that is switched on".into(), |names| names.join(", "));
        if self.apps.is_empty() { tools } else { format!("{tools}; {}", self.apps) }
    }
}

/// A grant as any version of tokens.json holds it. Version 1 has no role and no apps.
#[derive(Deserialize)]
struct Stored {
    name: String,
    role: Option<Role>,
    only: Option<Vec<String>>,
    #[serde(default)]
    apps: AppLimits,
    expires: Option<i64>,
}

impl From<Stored> for Grant {
    fn from(Stored { name, role, only, apps, expires }: Stored) -> Self {
        let role = role.unwrap_or(match (&only, expires) {
            (Some(_), _) => Role::Agent,
            (None, Some(_)) => Role::Console,
            (None, None) => Role::Admin,
        });
        Self { name, role, tools: only, apps, expires }
    }
}
