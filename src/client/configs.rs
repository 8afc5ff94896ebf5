//! Ready configuration for each MCP client.

use serde::Serialize;
use serde_json::{Value, json};

const NAME: &str = "phone";

#[derive(Serialize)]
pub struct ClientConfig {
    pub client: &'static str,
    /// Where the text goes.
    pub place: &'static str,
    pub text: String,
}

/// The two ways by which a client can reach the daemon.
pub struct Reach<'a> {
    /// The URL of `/mcp`, and the token. `None` where clients would refuse the certificate.
    pub http: Option<(&'a str, &'a str)>,
    /// The command that relays, and its arguments.
    pub relay: Vec<String>,
    /// adb's full path, for clients that start the relay with a bare `PATH`.
    pub adb: Option<String>,
}

pub fn client_configs(reach: &Reach) -> Vec<ClientConfig> {
    let mut stdio = json!({ "command": reach.relay[0], "args": reach.relay[1..] });
    if let Some(adb) = &reach.adb {
        stdio["env"] = json!({ "ADB": adb });
    }
    // `own` is what this client wants beside the URL, which stands under `url_key`.
    let server = |url_key: &str, mut own: Value| match reach.http {
        Some((url, token)) => {
            own[url_key] = url.into();
            own["headers"] = json!({ "Authorization": format!("Bearer {token}") });
            own
        }
        None => stdio.clone(),
    };
    let file = |section: &str, server: Value| json!({ section: { NAME: server } }).to_string();
    let open_claw = server("url", json!({ "transport": "streamable-http" })).to_string();
    let config = |client, place, text| ClientConfig { client, place, text };
    vec![
        config("Claude Code", "run", claude_code(reach)),
        config("Claude Desktop", "claude_desktop_config.json", file("mcpServers", stdio.clone())),
        config("Cursor", "~/.cursor/mcp.json", file("mcpServers", server("url", json!({})))),
        config("VS Code", ".vscode/mcp.json", file("servers", server("url", json!({ "type": "http" })))),
        config("Codex", "~/.codex/config.toml", codex(&stdio)),
        config("Gemini CLI", "~/.gemini/settings.json", file("mcpServers", server("httpUrl", json!({})))),
        config("OpenClaw", "run", command_line(&["openclaw", "mcp", "set", NAME, &open_claw])),
    ]
}

fn claude_code(reach: &Reach) -> String {
    let how = match reach.http {
        Some((url, token)) => ["--transport", "http", NAME, url, "--header", &format!("Authorization: Bearer {token}")]
            .map(String::from)
            .to_vec(),
        None => [&[NAME.into(), "--".into()], &reach.relay[..]].concat(),
    };
    format!("claude mcp add {}", command_line(&how))
}

/// Codex takes a token only from a variable, so the relay is the form that works as it is pasted.
fn codex(stdio: &Value) -> String {
    // JSON's strings and arrays are TOML's too.
    let table = format!("[mcp_servers.{NAME}]\ncommand = {}\nargs = {}", stdio["command"], stdio["args"]);
    match stdio["env"].get("ADB") {
        Some(adb) => format!("{table}\nenv = {{ ADB = {adb} }}"),
        None => table,
    }
}

fn command_line(words: &[impl AsRef<str>]) -> String {
    shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_default()
}
