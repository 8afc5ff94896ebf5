//! Client registration (RFC 7591). A client's id is its registration, encoded. So nothing is stored that strangers
//! could fill or push out. The id needs no signature, since anyone may register whatever a valid id can say.

use axum::Json;
use axum::body::Bytes;
use axum::http::StatusCode;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::token::GRANT_TYPES;
use super::{Failure, Issuer, is_secure};
use crate::state::secrets::random_id;
use crate::text::{one_line, shorten};

const ID_LIMIT: usize = 2048;
const NAME_BYTES: usize = 80;
/// The one address that MCP's rule does not allow and we do: Cursor cannot sign in without it (laravel/mcp#173).
const CURSOR: &str = "cursor://anysphere.cursor-mcp/oauth/callback";

#[derive(Serialize, Deserialize)]
pub struct Client {
    name: String,
    uris: Vec<String>,
    /// Tells apart two clients that register alike.
    nonce: String,
}

impl Client {
    pub fn of_id(id: &str) -> Result<Self, Failure> {
        let json = Some(id).filter(|id| id.len() <= ID_LIMIT).and_then(|id| BASE64_URL_SAFE_NO_PAD.decode(id).ok());
        let client = json.and_then(|json| serde_json::from_slice(&json).ok());
        client.ok_or_else(|| {
            Failure::new(
                "invalid_client",
                "The client is not registered. Remove this server from it, and add it again.",
            )
        })
    }

    /// As the client gives it, so it proves nothing.
    pub fn name(&self) -> String {
        one_line(shorten(&self.name, NAME_BYTES))
    }

    /// The registered address that is exactly `wanted`, or else the only one.
    pub fn redirect_uri(&self, wanted: Option<&str>) -> Result<(String, Url), Failure> {
        let found = match (wanted, &self.uris[..]) {
            (None, [only]) => Some(only),
            _ => self.uris.iter().find(|uri| Some(uri.as_str()) == wanted),
        };
        found.and_then(|uri| Some((uri.clone(), allowed(uri)?))).ok_or_else(|| {
            let advice = "The redirect_uri is not one that the client registered. Have the client register again.";
            Failure::new("invalid_request", advice)
        })
    }
}

fn allowed(uri: &str) -> Option<Url> {
    let is_plain = |url: &Url| url.fragment().is_none() && url.username().is_empty() && url.password().is_none();
    Url::parse(uri).ok().filter(|url| uri == CURSOR || (is_secure(url) && is_plain(url)))
}

#[derive(Deserialize)]
struct Metadata {
    client_name: Option<String>,
    redirect_uris: Vec<String>,
}

/// Every client is registered as a public one, and with those of its addresses that are allowed.
pub async fn register(_: Issuer, body: Bytes) -> Result<(StatusCode, Json<Value>), Failure> {
    let Metadata { client_name, redirect_uris: mut uris } = serde_json::from_slice(&body)
        .map_err(|error| Failure::new("invalid_client_metadata", format!("That is no registration: {error}")))?;
    uris.retain(|uri| allowed(uri).is_some());
    if uris.is_empty() {
        let rule = "Give a redirect URI that is HTTPS, or HTTP on localhost, with no user name and no fragment.";
        return Err(Failure::new("invalid_redirect_uri", rule));
    }
    let name = client_name.as_deref().map(str::trim).filter(|name| !name.is_empty()).unwrap_or("Unnamed client");
    let client = Client { name: shorten(name, NAME_BYTES).into(), uris, nonce: random_id() };
    let id = BASE64_URL_SAFE_NO_PAD.encode(json!(client).to_string());
    if id.len() > ID_LIMIT {
        return Err(Failure::new("invalid_redirect_uri", "The redirect URIs are too long. Keep them to 1,000 bytes."));
    }
    let registered = json!({
        "client_id": id,
        "client_name": client.name,
        "redirect_uris": client.uris,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    });
    Ok((StatusCode::CREATED, Json(registered)))
}
