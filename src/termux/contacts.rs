//! The address book. The app gives one number for each contact, and leaves out contacts that have none.

use serde::Deserialize;

use super::request::Request;
use crate::error::Result;
use crate::exec::Exec;

#[derive(Debug, Deserialize)]
pub struct Contact {
    name: Option<String>,
    pub number: String,
}

impl Contact {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }
}

/// In the order of their names.
pub async fn all(exec: &Exec) -> Result<Vec<Contact>> {
    Request::new("ContactList").long().json(exec).await
}
