//! The console.

use std::sync::Arc;

use axum::Router;

use super::App;

/// Served without a token.
pub fn page() -> Router<Arc<App>> {
    Router::new()
}

pub fn api() -> Router<Arc<App>> {
    Router::new()
}
