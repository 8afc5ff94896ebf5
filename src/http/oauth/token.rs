//! `/oauth/token` trades an authorization code or a refresh token for new tokens, and `/oauth/revoke` signs out.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::{Extension, Json};
use serde_json::{Value, json};

use super::{Failure, Issuer, Parameters};
use crate::http::App;
use crate::http::connections::Peer;
use crate::http::pairing::one_at_a_time;
use crate::state::tokens::sign_in::{ACCESS_SECONDS, Exchange, Proof};

pub const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];

pub async fn exchange(
    State(app): State<Arc<App>>,
    Extension(peer): Extension<Arc<Peer>>,
    issuer: Issuer,
    form: Bytes,
) -> Result<Json<Value>, Failure> {
    let parameters = Parameters::parse(&form)?;
    let (proof, client_id) = (proof(&parameters)?, parameters.require("client_id")?.to_owned());
    issuer.check_resource(&parameters)?;
    match one_at_a_time(&app, move |app| app.tokens.exchange(&client_id, &proof)).await? {
        Exchange::Granted { access, refresh } => Ok(Json(json!({
            "access_token": access,
            "token_type": "Bearer",
            "expires_in": ACCESS_SECONDS,
            "refresh_token": refresh,
        }))),
        // Not invalid_grant, on which the SDKs drop the tokens that their other request has just stored.
        Exchange::JustTraded => {
            Err(Failure::new("invalid_request", "The refresh token was traded a moment ago. Use the new tokens."))
        }
        Exchange::Replayed(name) => {
            tracing::warn!(name, from = %peer.address, "ended a sign-in whose code or refresh token was used twice");
            Err(Failure::new("invalid_grant", "That was used before, so the sign-in has been ended. Sign in again."))
        }
        Exchange::Refused => {
            // Slowed like any wrong guess, but only this answer makes a client sign in again.
            let _ = app.throttle.note_failure(peer.address).await;
            Err(Failure::new(
                "invalid_grant",
                "The code, verifier or token is wrong, revoked or expired. Sign in again.",
            ))
        }
    }
}

fn proof(parameters: &Parameters) -> Result<Proof, Failure> {
    match parameters.require("grant_type")? {
        "authorization_code" => Ok(Proof::Code {
            code: parameters.require("code")?.into(),
            verifier: parameters.require("code_verifier")?.into(),
            redirect_uri: parameters.get("redirect_uri").map(str::to_owned),
        }),
        "refresh_token" => Ok(Proof::Refresh(parameters.require("refresh_token")?.into())),
        _ => Err(Failure::new("unsupported_grant_type", format!("Use {}.", GRANT_TYPES.join(" or ")))),
    }
}

/// By RFC 7009, an unknown token is no error.
pub async fn revoke(State(app): State<Arc<App>>, _: Issuer, form: Bytes) -> Result<(), Failure> {
    let token = Parameters::parse(&form)?.require("token")?.to_owned();
    Ok(one_at_a_time(&app, move |app| app.tokens.sign_out(&token)).await?)
}
