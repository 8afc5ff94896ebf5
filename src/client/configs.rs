//! Ready configuration for each MCP client. Each goes in the user's own settings, never in a project's, which is
//! often committed.

use serde::Serialize;
use serde_json::{Value, json};

const NAME: &str = "phone";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    VsCode,
    Codex,
    Gemini,
    OpenClaw,
}

pub const CLIENTS: [Client; 7] = {
    use Client::*;
    [ClaudeCode, ClaudeDesktop, Cursor, VsCode, Codex, Gemini, OpenClaw]
};

#[derive(Serialize)]
pub struct ClientConfig {
    pub client: &'static str,
    /// Where the text goes.
    pub place: &'static str,
    pub text: String,
}

impl Client {
    /// What its token is called.
    pub fn name(self) -> String {
        self.about().0.to_lowercase().replace(' ', "-")
    }

    /// Its title, and where its configuration goes.
    fn about(self) -> (&'static str, &'static str) {
        match self {
            Self::ClaudeCode => ("Claude Code", "run"),
            Self::ClaudeDesktop => ("Claude Desktop", "claude_desktop_config.json"),
            Self::Cursor => ("Cursor", "~/.cursor/mcp.json"),
            Self::VsCode => ("VS Code", "the mcp.json that \"MCP: Open User Configuration\" opens"),
            Self::Codex => ("Codex", "~/.codex/config.toml"),
            Self::Gemini => ("Gemini CLI", "~/.gemini/settings.json"),
            Self::OpenClaw => ("OpenClaw", "run"),
        }
    }

    /// The form that starts `program connect --stdio`. `target` names the phone. `adb` is its full path, for clients
    /// that start the relay with a bare `PATH`.
    pub fn relay_config(self, program: &str, target: &[String], adb: Option<&str>) -> ClientConfig {
        let name = self.name();
        let arguments = ["connect", "--stdio", "--client", &name].into_iter().chain(target.iter().map(String::as_str));
        let arguments: Vec<&str> = arguments.collect();
        let mut server = json!({ "command": program, "args": arguments });
        if let Some(adb) = adb {
            server["env"] = json!({ "ADB": adb });
        }
        self.config(match self {
            Self::ClaudeCode => claude_code(&[&[NAME, "--", program], &arguments[..]].concat()),
            Self::Codex => codex(&server),
            _ => self.in_json(server),
        })
    }

    /// The form that names the URL of `/mcp` and a token. Claude Desktop's file takes no URL, and Codex takes a
    /// token only from a variable.
    pub fn http_config(self, url: &str, token: &str) -> Option<ClientConfig> {
        let headers = json!({ "Authorization": format!("Bearer {token}") });
        Some(self.config(match self {
            Self::ClaudeDesktop | Self::Codex => return None,
            Self::ClaudeCode => {
                claude_code(&["--transport", "http", NAME, url, "--header", &format!("Authorization: Bearer {token}")])
            }
            Self::Cursor => self.in_json(json!({ "url": url, "headers": headers })),
            Self::VsCode => self.in_json(json!({ "type": "http", "url": url, "headers": headers })),
            Self::Gemini => self.in_json(json!({ "httpUrl": url, "headers": headers })),
            Self::OpenClaw => self.in_json(json!({ "transport": "streamable-http", "url": url, "headers": headers })),
        }))
    }

    fn in_json(self, server: Value) -> String {
        match self {
            Self::OpenClaw => command_line(&["openclaw", "mcp", "set", NAME, &server.to_string()]),
            Self::VsCode => json!({ "servers": { NAME: server } }).to_string(),
            _ => json!({ "mcpServers": { NAME: server } }).to_string(),
        }
    }

    fn config(self, text: String) -> ClientConfig {
        let (client, place) = self.about();
        ClientConfig { client, place, text }
    }
}

/// Without a scope, the server would exist only in the folder where this is run.
fn claude_code(how: &[&str]) -> String {
    format!("claude mcp add --scope user {}", command_line(how))
}

fn codex(server: &Value) -> String {
    // JSON's strings and arrays are TOML's too.
    let table = format!("[mcp_servers.{NAME}]\ncommand = {}\nargs = {}", server["command"], server["args"]);
    match server["env"].get("ADB") {
        Some(adb) => format!("{table}\nenv = {{ ADB = {adb} }}"),
        None => table,
    }
}

fn command_line(words: &[&str]) -> String {
    shlex::try_join(words.iter().copied()).unwrap_or_default()
}
