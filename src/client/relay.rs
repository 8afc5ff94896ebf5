//! An MCP server on stdin and stdout that passes every message on to a daemon.

use std::collections::HashMap;
use std::io::{BufRead, Read, Write};

use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};

use super::{Link, REQUEST_LIMIT, Rpc};
use crate::error::{Because, Error, Result};
use crate::text::size;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const INTERNAL_ERROR: i32 = -32603;
/// Further requests wait in the pipe.
const IN_FLIGHT_LIMIT: usize = 64;

/// Returns when stdin has ended and every request is answered.
pub async fn relay_stdio(link: Link) {
    let (output, writer) = Output::start();
    let mut relay = Relay { rpc: Rpc::new(link), output, tasks: JoinSet::new(), in_flight: HashMap::new() };
    let mut messages = read_messages();
    while let Some(message) = messages.recv().await {
        match message {
            Ok(message) => relay.pass_on(message).await,
            Err(error) => relay.output.fail(&Value::Null, PARSE_ERROR, &error),
        }
    }
    while relay.tasks.join_next().await.is_some() {}
    drop(relay);
    let _ = writer.await;
}

struct Relay {
    rpc: Rpc,
    output: Output,
    tasks: JoinSet<()>,
    /// By the request's id, in JSON.
    in_flight: HashMap<String, AbortHandle>,
}

impl Relay {
    async fn pass_on(&mut self, message: Value) {
        if !message.is_object() {
            return self.output.fail(
                &Value::Null,
                INVALID_REQUEST,
                &Error::new("Send one JSON-RPC object on each line."),
            );
        }
        match (message["method"].as_str(), message.get("id")) {
            // Over HTTP, closing the connection is what cancels a request.
            (Some("notifications/cancelled"), _) => {
                self.in_flight.remove(&message["params"]["requestId"].to_string()).inspect(AbortHandle::abort);
            }
            // The daemon keeps no session, so no other notification or response means anything to it.
            (None, _) | (_, None) => {}
            (Some("initialize"), _) => {
                self.rpc.version = None;
                let answer = answer(&self.rpc, &self.output, message, true).await;
                self.rpc.version = answer["result"]["protocolVersion"].as_str().map(str::to_owned);
            }
            (_, Some(id)) => {
                while self.tasks.try_join_next().is_some() {}
                if self.tasks.len() >= IN_FLIGHT_LIMIT {
                    self.tasks.join_next().await;
                }
                self.in_flight.retain(|_, task| !task.is_finished());
                let (id, rpc, output) = (id.to_string(), self.rpc.clone(), self.output.clone());
                let task = self.tasks.spawn(async move { drop(answer(&rpc, &output, message, false).await) });
                self.in_flight.insert(id, task);
            }
        }
    }
}

/// Writes the answer out, and also returns it if it is to be `kept`.
async fn answer(rpc: &Rpc, output: &Output, request: Value, kept: bool) -> Value {
    let (id, mut last) = (request["id"].clone(), Value::Null);
    let deliver = |line: &[u8]| {
        output.send(line);
        if kept {
            last = serde_json::from_slice(line).unwrap_or_default();
        }
    };
    if let Err(error) = rpc.exchange(request, deliver).await {
        output.fail(&id, INTERNAL_ERROR, &error);
    }
    last
}

/// On a thread of its own: a read of stdin cannot be cancelled, and would keep the runtime from ending.
fn read_messages() -> mpsc::Receiver<Result<Value>> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut stdin = std::io::stdin().lock();
        let mut line = Vec::new();
        while (&mut stdin).take(REQUEST_LIMIT as u64).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
            let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            let message = if line.len() == REQUEST_LIMIT && !line.ends_with(b"\n") {
                let _ = stdin.skip_until(b'\n');
                Some(Err(Error::new(format!("A request may be {} at most.", size(REQUEST_LIMIT as u64)))))
            } else {
                (!text.is_empty()).then(|| serde_json::from_slice(text).because("That line is not JSON"))
            };
            if message.is_some_and(|message| sender.blocking_send(message).is_err()) {
                break;
            }
            line.clear();
        }
    });
    receiver
}

/// Writes on another thread, so that a client that stops reading does not stop a daemon that this process hosts.
#[derive(Clone)]
struct Output(std::sync::mpsc::Sender<Vec<u8>>);

impl Output {
    fn start() -> (Self, tokio::task::JoinHandle<std::io::Result<()>>) {
        let (sender, lines) = std::sync::mpsc::channel::<Vec<u8>>();
        let write = move || lines.into_iter().try_for_each(|line| std::io::stdout().write_all(&line));
        (Self(sender), tokio::task::spawn_blocking(write))
    }

    fn send(&self, line: &[u8]) {
        let _ = self.0.send([line, b"\n"].concat());
    }

    fn fail(&self, id: &Value, code: i32, error: &Error) {
        let failure = json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": error.to_string() } });
        self.send(failure.to_string().as_bytes());
    }
}
