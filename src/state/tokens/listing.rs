//! Tokens one by one, since several can share a name: a token and its log-ins, or the owner's log-ins.

use serde::Serialize;

use super::{TokenId, Tokens, is_revoked, read};
use crate::error::{Result, bail};
use crate::state::grant::{Grant, Role};

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub grant: Grant,
    /// `None` for the owner's own token, which can only be replaced.
    pub id: Option<TokenId>,
}

impl Tokens {
    pub fn list(&self) -> Result<Vec<Listed>> {
        let issued = read(&self.home)?.into_iter().flat_map(|stored| stored.issued);
        let valid = issued.filter(|issued| !issued.grant.has_expired() && !is_revoked(&self.home, &issued.sha256));
        let listed = valid.map(|issued| Listed { grant: issued.grant, id: Some(TokenId(issued.sha256)) });
        Ok([Listed { grant: Grant::owner(Role::Admin), id: None }].into_iter().chain(listed).collect())
    }

    /// What the agent of this name may do: its token's grant, or else that of its newest log-in.
    pub fn grant_of(&self, name: &str) -> Result<Option<Grant>> {
        let grants = self.list()?.into_iter().map(|listed| listed.grant);
        let named = grants.filter(|grant| grant.role == Role::Agent && grant.name == name);
        Ok(named.max_by_key(|grant| grant.expires.is_none()).map(|grant| Grant { expires: None, ..grant }))
    }

    /// As [`Self::issue`], but the name may be taken. Revoking the name ends both tokens.
    pub fn issue_another(&self, grant: Grant) -> Result<String> {
        self.change(|stored| stored.add(grant, false, None))
    }

    pub fn revoke_one(&self, TokenId(sha256): &TokenId) -> Result<()> {
        let _lock = self.home.lock()?;
        let stored = read(&self.home)?.unwrap_or_default();
        if stored.issued.iter().all(|issued| issued.sha256 != *sha256) {
            bail!("That token has ended already.");
        }
        self.end(stored, std::slice::from_ref(sha256))
    }
}
