//! The bearer tokens. The file is read for each request, so a change takes effect at once.

mod listing;
pub mod sign_in;

use serde::{Deserialize, Serialize};
use sign_in::SignIn;

use super::Home;
use super::grant::{Grant, NAME_LIMIT, OWNER, Role};
use super::secrets::{TOKEN_VARIABLE, has_hash, random_bytes, sha256_hex, token_from_environment};
use crate::error::{Result, bail};
use crate::text::quoted;

const FILE: &str = "tokens.json";
const VERSION: u32 = 2;
/// Each request reads them all.
const MOST_TOKENS: usize = 500;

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
    /// The owner's token made it, and it is revoked with that token.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    delegated: bool,
    #[serde(flatten)]
    grant: Grant,
    #[serde(skip_serializing_if = "Option::is_none")]
    sign_in: Option<SignIn>,
}

impl Issued {
    fn admits(&self, token: &str) -> bool {
        let is_right = self.sign_in.as_ref().map_or_else(|| has_hash(token, &self.sha256), |its| its.admits(token));
        is_right && !self.grant.has_expired()
    }

    /// A sign-in has an end too, but its client puts that off with each refresh.
    fn is_lasting(&self) -> bool {
        self.grant.expires.is_none() || self.sign_in.as_ref().is_some_and(SignIn::is_complete)
    }

    /// A sign-in's end moves with each refresh, and is left out so that its holder stays the same caller.
    fn into_grant_and_hash(self) -> (Grant, String) {
        let expires = self.grant.expires.filter(|_| self.sign_in.is_none());
        (Grant { expires, ..self.grant }, self.sha256)
    }
}

/// A stored token's hash, by which a running call learns that the token has ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TokenId(String);

impl TokenId {
    /// Enough of it to tell two tokens of one name apart. A sign-in keeps it when it is refreshed.
    pub fn short(&self) -> &str {
        self.0.get(..16).unwrap_or(&self.0)
    }

    /// False too if the file cannot be read.
    pub fn is_valid(&self, home: &Home) -> bool {
        let holds = |stored: Stored| {
            sha256_hex(&stored.owner) == self.0
                || stored.issued.iter().any(|issued| issued.sha256 == self.0 && !issued.grant.has_expired())
        };
        read(home).ok().flatten().is_some_and(holds) && !is_revoked(home, &self.0)
    }
}

#[derive(Clone)]
pub struct Tokens {
    home: Home,
    owner_override: Option<String>,
}

impl Tokens {
    /// Makes the owner's token on first use.
    pub fn open(home: &Home) -> Result<Self> {
        let tokens = Self { home: home.clone(), owner_override: token_from_environment()? };
        home.remove_drafts();
        if read(home)?.is_none() {
            tokens.change(|_| Ok(()))?;
        }
        Ok(tokens)
    }

    pub fn owner_token(&self) -> Result<String> {
        match (&self.owner_override, read(&self.home)?) {
            (Some(token), _) => Ok(token.clone()),
            (None, Some(stored)) if !is_revoked(&self.home, &sha256_hex(&stored.owner)) => Ok(stored.owner),
            (None, _) => self.change(|stored| Ok(stored.owner.clone())),
        }
    }

    /// What the token grants. A token from the environment has no id, since nothing can revoke it.
    pub fn verify(&self, token: &str) -> Result<Option<(Grant, Option<TokenId>)>> {
        let stored = read(&self.home)?;
        let owner = self.owner_override.as_ref().or(stored.as_ref().map(|stored| &stored.owner));
        let found = match owner.is_some_and(|owner| has_hash(token, &sha256_hex(owner))) {
            true if self.owner_override.is_some() => return Ok(Some((Grant::owner(Role::Admin), None))),
            true => Some((Grant::owner(Role::Admin), sha256_hex(token))),
            false => {
                let mut issued = stored.into_iter().flat_map(|stored| stored.issued);
                issued.find(|issued| issued.admits(token)).map(Issued::into_grant_and_hash)
            }
        };
        let found = found.filter(|(_, sha256)| !is_revoked(&self.home, sha256));
        Ok(found.map(|(grant, sha256)| (grant, Some(TokenId(sha256)))))
    }

    /// Returns the new token, of which only a hash is kept. Only a token that expires may have a name that is taken.
    pub fn issue(&self, grant: Grant) -> Result<String> {
        self.change(|stored| {
            if grant.expires.is_none() {
                refuse_taken(&stored.issued, &grant.name)?;
            }
            stored.add(grant, false, None)
        })
    }

    /// Returns a new token and its name, which is numbered if the grant's is taken. One that is `delegated` is
    /// revoked with the owner's token.
    pub fn issue_numbered(&self, mut grant: Grant, delegated: bool) -> Result<(String, String)> {
        self.change(|stored| {
            grant.name = stored.free_name(grant.name);
            let name = grant.name.clone();
            Ok((stored.add(grant, delegated, None)?, name))
        })
    }

    pub fn check_free(&self, name: &str) -> Result<()> {
        let mut issued = read(&self.home)?.unwrap_or_default().issued;
        issued.retain(|issued| !issued.grant.has_expired() && !is_revoked(&self.home, &issued.sha256));
        refuse_taken(&issued, name)
    }

    /// Ends every token of that name. The owner's is replaced by a new one, and those that it made end with it.
    pub fn revoke(&self, name: &str) -> Result<()> {
        let name = name.trim().to_lowercase();
        if name == OWNER && self.owner_override.is_some() {
            bail!("{TOKEN_VARIABLE} sets the owner's token. Change it there.");
        }
        let _lock = self.home.lock()?;
        let stored = read(&self.home)?.unwrap_or_default();
        let ends = |issued: &&Issued| issued.grant.name == name || (name == OWNER && issued.delegated);
        let mut hashes: Vec<String> = stored.issued.iter().filter(ends).map(|issued| issued.sha256.clone()).collect();
        hashes.extend((name == OWNER).then(|| sha256_hex(&stored.owner)));
        if hashes.is_empty() {
            bail!("No token is named {}. See `android-mcpd token list`.", quoted(&name));
        }
        self.end(stored, &hashes)
    }

    /// The state must be locked.
    fn end(&self, stored: Stored, hashes: &[String]) -> Result<()> {
        // Empty files, which a full disk can still take. They hold until tokens.json can be written.
        let marked = hashes.iter().try_for_each(|sha256| self.home.open(&revocation(sha256)).map(drop));
        self.rewrite(stored, hashes, |_| Ok(())).or_else(|error| marked.map_err(|_| error))
    }

    fn change<T>(&self, change: impl FnOnce(&mut Stored) -> Result<T>) -> Result<T> {
        let _lock = self.home.lock()?;
        self.rewrite(read(&self.home)?.unwrap_or_default(), &[], change)
    }

    /// Leaves out the tokens that have expired, are marked as revoked or are `ending`. The state must be locked.
    fn rewrite<T>(
        &self,
        mut stored: Stored,
        ending: &[String],
        change: impl FnOnce(&mut Stored) -> Result<T>,
    ) -> Result<T> {
        let owner = sha256_hex(&stored.owner);
        let hashes = stored.issued.iter().map(|issued| &issued.sha256).chain([&owner]);
        let revoked: Vec<String> =
            hashes.filter(|sha256| ending.contains(sha256) || is_revoked(&self.home, sha256)).cloned().collect();
        stored.issued.retain(|issued| !issued.grant.has_expired() && !revoked.contains(&issued.sha256));
        if revoked.contains(&owner) {
            stored.owner = new_token();
        }
        stored.version = VERSION;
        let result = change(&mut stored)?;
        self.home.write_json(FILE, &stored)?;
        for sha256 in revoked {
            // One that stays names a token that no longer exists.
            let _ = self.home.remove(&revocation(&sha256));
        }
        Ok(result)
    }
}

impl Default for Stored {
    fn default() -> Self {
        Self { version: VERSION, owner: new_token(), issued: Vec::new() }
    }
}

impl Stored {
    /// The name, numbered if it is taken.
    fn free_name(&self, name: String) -> String {
        let stem: String = name.chars().take(NAME_LIMIT - "-999".len()).collect();
        let mut names = std::iter::once(name).chain((2..).map(|number| format!("{stem}-{number}")));
        let is_free = |name: &String| self.issued.iter().all(|issued| issued.grant.name != *name);
        names.find(is_free).expect("the numbers do not end")
    }

    fn add(&mut self, grant: Grant, delegated: bool, sign_in: Option<SignIn>) -> Result<String> {
        if self.issued.len() >= MOST_TOKENS && grant.role == Role::Agent {
            bail!("There are {MOST_TOKENS} tokens, which is the most. Revoke some: `android-mcpd token list`.");
        }
        let token = new_token();
        self.issued.push(Issued { sha256: sha256_hex(&token), delegated, grant, sign_in });
        Ok(token)
    }
}

fn read(home: &Home) -> Result<Option<Stored>> {
    let stored: Option<Stored> = home.read_json(FILE)?;
    if stored.as_ref().is_some_and(|stored| stored.version > VERSION) {
        bail!("{} was written by a newer android-mcpd. Upgrade this one.", home.path(FILE).display());
    }
    Ok(stored)
}

fn revocation(sha256: &str) -> String {
    format!("revoked-{sha256}")
}

fn is_revoked(home: &Home, sha256: &str) -> bool {
    home.path(&revocation(sha256)).exists()
}

fn refuse_taken(issued: &[Issued], name: &str) -> Result<()> {
    if issued.iter().any(|issued| issued.grant.name == name && issued.is_lasting()) {
        bail!("A token named {name} exists. Choose another name, or run `android-mcpd token revoke {name}` first.");
    }
    Ok(())
}

fn new_token() -> String {
    hex::encode(random_bytes())
}
