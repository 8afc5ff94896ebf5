//! A DevTools server's HTTP and WebSocket, on any stream.

use std::future::ready;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use http_body_util::{BodyExt, Empty, Limited};
use hyper::Request;
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};

use crate::browser::connection::{Connection, MESSAGE_LIMIT, text};
use crate::error::{Because, Result, bail};

/// DevTools refuses any other name.
const HOST: &str = "localhost";
const VERSION_LIMIT: usize = 64 << 10;
const NOT_DEVTOOLS: &str = "It does not answer as DevTools does";

/// The path of the browser's WebSocket, and the package of an Android app.
pub async fn discover(stream: impl AsyncRead + AsyncWrite + Unpin) -> Result<(String, Option<String>)> {
    let (mut sender, link) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await.because(NOT_DEVTOOLS)?;
    let ask = async move {
        let request = Request::get("/json/version").header("Host", HOST).body(Empty::<Bytes>::new());
        let response = sender.send_request(request.expect("the request is valid")).await.because(NOT_DEVTOOLS)?;
        Limited::new(response.into_body(), VERSION_LIMIT).collect().await.because(NOT_DEVTOOLS)
    };
    let carry = async {
        // If it breaks, the request fails and says why.
        let _ = link.await;
        std::future::pending().await
    };
    let body = tokio::select! { body = ask => body, never = carry => never };
    let version: Value = serde_json::from_slice(&body?.to_bytes()).because(NOT_DEVTOOLS)?;
    let url = text(&version["webSocketDebuggerUrl"]);
    let Some(path) = url.find("/devtools/") else { bail!("{NOT_DEVTOOLS}: it names no WebSocket.") };
    Ok((url[path..].to_owned(), version["Android-Package"].as_str().map(str::to_owned)))
}

pub async fn open(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    path: &str,
    afterwards: impl Future<Output = ()> + Send + 'static,
) -> Result<Connection> {
    let config = WebSocketConfig::default().max_frame_size(Some(MESSAGE_LIMIT)).max_message_size(Some(MESSAGE_LIMIT));
    let handshake = tokio_tungstenite::client_async_with_config(format!("ws://{HOST}{path}"), stream, Some(config));
    let (outgoing, incoming) = handshake.await.because(NOT_DEVTOOLS)?.0.split();
    let incoming = incoming.take_while(|message| ready(message.is_ok()));
    let incoming = incoming.filter_map(|message| ready(message.and_then(Message::into_text).ok()));
    let outgoing = outgoing.with(|text: String| ready(Ok::<_, tungstenite::Error>(Message::text(text))));
    Ok(Connection::open(incoming.map(|text| text.as_str().to_owned()), outgoing, afterwards))
}
