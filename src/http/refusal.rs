//! An HTTP error: a status and a sentence. It is shaped as a JSON-RPC error, since some MCP clients show no other.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use rmcp::model::ErrorCode;
use serde_json::json;

use crate::error::Error;

pub struct Refusal(StatusCode, String);

impl Refusal {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self(status, message.to_string())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let error = json!({ "code": ErrorCode::INVALID_REQUEST, "message": self.1 });
        (self.0, Json(json!({ "jsonrpc": "2.0", "id": null, "error": error }))).into_response()
    }
}
