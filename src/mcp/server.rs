//! Answers MCP's requests for one caller.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::Gate;
use super::instructions::instructions;
use crate::tools::{Call, Caller, Content, Reply};

type Context = RequestContext<RoleServer>;

#[derive(Clone)]
pub struct Server {
    pub gate: Arc<Gate>,
    pub caller: Arc<Caller>,
}

impl Server {
    fn begin(&self, context: Context) -> Call {
        let (token, peer) = (context.meta.get_progress_token(), context.peer);
        let progress = Arc::new(move |done: u64, total: u64| {
            let Some(token) = token.clone() else { return };
            let peer = peer.clone();
            let notice = ProgressNotificationParam::new(token, done as f64).with_total(total as f64);
            tokio::spawn(async move { peer.notify_progress(notice).await });
        });
        self.gate.begin(self.caller.clone(), context.ct, progress)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions(&self.gate, &self.caller))
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: Context) -> Result<ListToolsResult, ErrorData> {
        let permitted =
            self.gate.catalogue.entries().iter().filter(|entry| self.gate.policy.permits(&self.caller, entry));
        Ok(ListToolsResult::with_all_items(permitted.map(|entry| entry.listing().clone()).collect()))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse, ErrorData> {
        let entry = self
            .gate
            .catalogue
            .find(&request.name)
            .map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        let arguments = request.arguments.unwrap_or_default().into();
        let Reply { content, failed } = self.gate.call(&self.begin(context), entry, arguments).await;
        let content = content.into_iter().map(content_block).collect();
        Ok(if failed { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }
}

fn content_block(content: Content) -> ContentBlock {
    match content {
        Content::Text(text) => ContentBlock::text(text),
        Content::Image { bytes, mime_type } => ContentBlock::image(BASE64_STANDARD.encode(bytes), mime_type),
        Content::Audio { bytes, mime_type } => ContentBlock::audio(BASE64_STANDARD.encode(bytes), mime_type),
    }
}
