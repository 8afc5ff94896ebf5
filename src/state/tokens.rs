//! The bearer tokens. The file is read for each request, so a change takes effect at once.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Home;
use super::secrets::{TOKEN_VARIABLE, has_hash, random_bytes, sha256_hex, token_from_environment};
use crate::error::{Result, bail};
use crate::text::quoted;

const FILE: &str = "tokens.json";
const VERSION: u32 = 1;
pub const OWNER: &str = "owner";

/// What a token allows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub name: String,
    /// The toolsets and tools that it is confined to. `None` is the owner's: all that is switched on.
    pub only: Option<Vec<String>>,
    /// Set for a console's log-in: when it ends, in Unix seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires: Option<i64>,
}

impl Grant {
    pub fn owner() -> Self {
        Self { name: OWNER.into(), only: None, expires: None }
    }

    pub fn limited(name: &str, only: Vec<String>) -> Result<Self> {
        let name = name.trim().to_lowercase();
        let is_plain = |character: char| character.is_alphanumeric() || "-_.".contains(character);
        if name.is_empty() || name.chars().count() > 32 || !name.chars().all(is_plain) {
            bail!("{} cannot name a token. Use up to 32 letters, digits, dots, dashes and underscores.", quoted(&name));
        }
        if name == OWNER {
            bail!("\"{OWNER}\" is the name of the owner's own token. Choose another.");
        }
        Ok(Self { name, only: Some(only), expires: None })
    }

    fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires <= Timestamp::now().as_second())
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// Kept whole, so that it can be shown again.
    owner: String,
    issued: Vec<Issued>,
}

#[derive(Serialize, Deserialize)]
struct Issued {
    sha256: String,
    #[serde(flatten)]
    grant: Grant,
}

pub struct Tokens {
    home: Home,
    owner_override: Option<String>,
}

impl Tokens {
    /// Makes the owner's token on first use.
    pub fn open(home: &Home) -> Result<Self> {
        let tokens = Self { home: home.clone(), owner_override: token_from_environment()? };
        if tokens.read()?.is_none() {
            tokens.change(|_| Ok(()))?;
        }
        Ok(tokens)
    }

    pub fn owner_token(&self) -> Result<String> {
        match (&self.owner_override, self.read()?) {
            (Some(token), _) => Ok(token.clone()),
            (None, Some(stored)) => Ok(stored.owner),
            (None, None) => self.change(|stored| Ok(stored.owner.clone())),
        }
    }

    pub fn verify(&self, token: &str) -> Result<Option<Grant>> {
        let stored = self.read()?;
        let owner = self.owner_override.as_ref().or(stored.as_ref().map(|stored| &stored.owner));
        if owner.is_some_and(|owner| has_hash(token, &sha256_hex(owner))) {
            return Ok(Some(Grant::owner()));
        }
        let issued = stored.into_iter().flat_map(|stored| stored.issued).find(|issued| has_hash(token, &issued.sha256));
        Ok(issued.map(|issued| issued.grant).filter(|grant| !grant.has_expired()))
    }

    /// Returns the new token, of which only a hash is kept.
    pub fn issue(&self, grant: Grant) -> Result<String> {
        self.change(|stored| {
            if grant.expires.is_none() {
                refuse_taken(&stored.issued, &grant.name)?;
            }
            let token = new_token();
            stored.issued.push(Issued { sha256: sha256_hex(&token), grant });
            Ok(token)
        })
    }

    pub fn check_free(&self, name: &str) -> Result<()> {
        self.read()?.map_or(Ok(()), |stored| refuse_taken(&stored.issued, name))
    }

    pub fn list(&self) -> Result<Vec<Grant>> {
        let issued = self.read()?.into_iter().flat_map(|stored| stored.issued).map(|issued| issued.grant);
        Ok([Grant::owner()].into_iter().chain(issued.filter(|grant| !grant.has_expired())).collect())
    }

    /// Ends every token of that name. The owner's is replaced by a new one.
    pub fn revoke(&self, name: &str) -> Result<()> {
        let name = name.trim().to_lowercase();
        self.change(|stored| {
            let before = stored.issued.len();
            stored.issued.retain(|issued| issued.grant.name != name);
            match name.as_str() {
                OWNER if self.owner_override.is_some() => {
                    bail!("{TOKEN_VARIABLE} sets the owner's token. Change it there.")
                }
                OWNER => stored.owner = new_token(),
                _ if stored.issued.len() == before => {
                    bail!("No token is named {}. See `android-mcpd token list`.", quoted(&name))
                }
                _ => {}
            }
            Ok(())
        })
    }

    fn read(&self) -> Result<Option<Stored>> {
        let stored: Option<Stored> = self.home.read_json(FILE)?;
        if stored.as_ref().is_some_and(|stored| stored.version > VERSION) {
            bail!("{} was written by a newer android-mcpd. Upgrade this one.", self.home.path(FILE).display());
        }
        Ok(stored)
    }

    fn change<T>(&self, change: impl FnOnce(&mut Stored) -> Result<T>) -> Result<T> {
        let _lock = self.home.lock()?;
        let mut stored =
            self.read()?.unwrap_or_else(|| Stored { version: VERSION, owner: new_token(), issued: Vec::new() });
        stored.issued.retain(|issued| !issued.grant.has_expired());
        let result = change(&mut stored)?;
        self.home.write_json(FILE, &stored)?;
        Ok(result)
    }
}

fn refuse_taken(issued: &[Issued], name: &str) -> Result<()> {
    if issued.iter().any(|issued| issued.grant.name == name && issued.grant.expires.is_none()) {
        bail!("A token named {name} exists. Choose another name, or run `android-mcpd token revoke {name}` first.");
    }
    Ok(())
}

fn new_token() -> String {
    hex::encode(random_bytes())
}
