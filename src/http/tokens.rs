//! `/tokens`: makes, lists and revokes tokens on a running daemon. It makes only agents' tokens.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::middleware::from_fn;
use axum::routing::{delete, get};
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::App;
use super::guard::refuse_agents;
use super::refusal::Refusal;
use crate::android::pm;
use crate::error::{Because, Error, Result};
use crate::state::AppLimits;
use crate::state::grant::{Grant, Role};
use crate::state::tokens::TokenId;
use crate::tools::Caller;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/tokens", get(list).post(make))
        .route("/tokens/{name}", delete(revoke))
        .route_layer(from_fn(refuse_agents))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wanted {
    name: String,
    /// Toolsets or tools. Absent, all that is switched on.
    tools: Option<Vec<String>>,
    apps: Option<Vec<String>>,
    #[serde(default)]
    deny_apps: Vec<String>,
}

impl Wanted {
    async fn grant(self, app: &App) -> Result<Grant> {
        if self.apps.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::new("apps names no app. Name one, or leave it out to allow all."));
        }
        let tools = self.tools.map(|names| app.gate.catalogue.proper_names(&names)).transpose()?;
        let (phone, apps) = (&app.gate.phone, AppLimits::new(&self.apps.unwrap_or_default(), &self.deny_apps));
        let apps = pm::resolve_limits(&phone.exec, &phone.home, &apps).await?.limits;
        Ok(Grant { tools, apps, ..Grant::agent(&self.name)? })
    }
}

async fn list(State(app): State<Arc<App>>, Extension(caller): Extension<Arc<Caller>>) -> Result<Json<Value>, Refusal> {
    let marked = app.tokens.list()?.into_iter().map(|listed| {
        let mut token = json!(listed);
        token["is_callers"] = (listed.id.is_some() && listed.id == caller.token).into();
        token
    });
    Ok(Json(marked.collect()))
}

async fn make(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Arc<Caller>>,
    Json(wanted): Json<Wanted>,
) -> Result<Json<Value>, Refusal> {
    // A program holds the owner's token, and could otherwise give itself any bank's window.
    if wanted.apps.is_some() && !caller.is_owner() {
        let why = "apps opens those apps' secure windows, so only the owner may give it: use `android-mcpd token add`.";
        return Err(Refusal::new(StatusCode::FORBIDDEN, why));
    }
    let grant = wanted.grant(&app).await.map_err(|error| Refusal::new(StatusCode::BAD_REQUEST, error))?;
    let delegated = caller.grant.role == Role::Admin;
    let issuing = spawn_blocking(move || app.tokens.issue_numbered(grant, delegated));
    let (token, name) = issuing.await.because("Cannot make the token")??;
    tracing::info!(name, "made a token");
    Ok(Json(json!({ "token": token, "name": name })))
}

#[derive(Deserialize)]
struct Which {
    /// Ends this one alone, and not all of its name.
    id: Option<TokenId>,
}

async fn revoke(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Arc<Caller>>,
    Path(name): Path<String>,
    Query(Which { id }): Query<Which>,
) -> Result<StatusCode, Refusal> {
    // A program that holds the owner's token could otherwise log the owner out of the console.
    if !caller.is_owner() {
        return Err(Refusal::new(
            StatusCode::FORBIDDEN,
            "Revoke it in the console, or with `android-mcpd token revoke`.",
        ));
    }
    let revoking = spawn_blocking(move || id.map_or_else(|| app.tokens.revoke(&name), |id| app.tokens.revoke_one(&id)));
    revoking.await.because("Cannot revoke the token")?.map_err(|error| Refusal::new(StatusCode::BAD_REQUEST, error))?;
    Ok(StatusCode::NO_CONTENT)
}
