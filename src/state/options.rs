//! The serving options. Each is declared once: clap takes its flag and default from there, and serde its type.

use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Parser, ValueEnum};
use serde::Deserialize;

use super::AppLimits;

mod sources;
mod written;

#[derive(Clone, Debug, Parser, Deserialize)]
#[serde(default)]
#[command(args_override_self = true, about = None, long_about = None)]
pub struct Options {
    /// How clients reach the daemon. Both HTTP modes serve every endpoint
    #[arg(long, value_enum, ignore_case = true, default_value_t = Mode::StreamableHttp)]
    #[serde(deserialize_with = "written::choice")]
    pub mode: Mode,
    /// The address to listen on; 0.0.0.0 shares the phone on the LAN
    #[arg(long, default_value = "127.0.0.1", value_parser = address)]
    #[serde(deserialize_with = "written::address")]
    pub host: IpAddr,
    /// The port to listen on; 0 takes a free one
    #[arg(long, default_value_t = 8000)]
    pub port: u16,
    /// Host names by which clients may reach the daemon, besides localhost and addresses
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = trimmed)]
    pub allow_host: Vec<String>,
    /// Serve HTTPS, with a self-signed certificate unless one is given
    #[arg(long, action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(default_value = "false", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub tls: bool,
    /// The certificate chain to serve HTTPS with, in PEM
    #[arg(long, value_name = "FILE", value_parser = path)]
    #[serde(deserialize_with = "written::path")]
    pub tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", value_parser = path)]
    #[serde(deserialize_with = "written::path")]
    pub tls_key: Option<PathBuf>,

    /// Toolsets or tools to switch on
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = trimmed)]
    pub enable: Vec<String>,
    /// Toolsets or tools to switch off; this wins over --enable
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = trimmed)]
    pub disable: Vec<String>,
    /// The only apps that agents may see and use, by name or package
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = trimmed)]
    pub apps: Vec<String>,
    /// Apps that agents may neither see nor use; this wins over --apps
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = trimmed)]
    pub deny_apps: Vec<String>,
    /// Apps whose secure windows agents may read and touch
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = trimmed)]
    pub secure_apps: Vec<String>,
    /// Let agents work on their hidden displays while the phone is locked
    #[arg(long)]
    pub background_while_locked: bool,
    /// What --apps and --deny-apps come to, with every source added up.
    #[arg(skip)]
    #[serde(skip)]
    pub app_limits: AppLimits,
    /// Switch off every tool that changes anything
    #[arg(long)]
    pub read_only: bool,
    /// Check each call that would change anything, and do nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Toolsets or tools that the owner must approve on the phone, call by call
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = trimmed)]
    pub confirm: Vec<String>,
    /// How long the owner has to approve a call; silence refuses it
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = confirm_seconds)]
    #[serde(deserialize_with = "written::confirm_seconds")]
    pub confirm_seconds: u64,
    /// The most text messages to send in an hour
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    pub sms_per_hour: u32,
    /// The only folder that the file tools can reach [default: ~/android-mcpd-files]
    #[arg(long, value_name = "FOLDER", value_parser = path)]
    #[serde(deserialize_with = "written::path")]
    pub files_root: Option<PathBuf>,

    /// How to get the shell user's rights, which the screen, input and logs need
    #[arg(long, value_enum, ignore_case = true, default_value_t = Privilege::Auto)]
    #[serde(deserialize_with = "written::choice")]
    pub privilege: Privilege,
    /// Read and touch the screen through Android's stock commands only
    #[arg(long)]
    pub no_bridge: bool,
    /// Where uploads, photos and recordings wait [default: $TMPDIR]
    #[arg(long, value_name = "FOLDER", value_parser = path)]
    #[serde(deserialize_with = "written::path")]
    pub temp_dir: Option<PathBuf>,
    /// The least severe level to log: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    #[serde(deserialize_with = "written::parsed")]
    pub log_level: tracing::Level,
    /// The config file [default: ~/.config/android-mcpd/config.toml]
    #[arg(long, value_name = "FILE", value_parser = path)]
    #[serde(deserialize_with = "written::path")]
    pub config: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Browser, maps and web")]
    #[serde(flatten)]
    pub online: Online,
}

#[derive(Clone, Debug, clap::Args, Deserialize)]
#[serde(default)]
#[command(about = None, long_about = None)]
pub struct Online {
    /// The DevTools address of a browser, as http://HOST:PORT
    #[arg(long, value_name = "URL")]
    pub devtools_url: Option<String>,
    /// The SearXNG instance that search_web asks
    #[arg(long, value_name = "URL")]
    pub searxng_url: Option<String>,
    /// Open-Meteo's forecast service, or your own instance of it
    #[arg(long, value_name = "URL", default_value = "https://api.open-meteo.com")]
    pub weather_url: String,
    /// Open-Meteo's geocoding service, or your own instance of it
    #[arg(long, value_name = "URL", default_value = "https://geocoding-api.open-meteo.com")]
    pub geocoding_url: String,
    /// AMap's web service, or a gateway to it
    #[arg(long, value_name = "URL", default_value = "https://restapi.amap.com")]
    pub amap_url: String,
    /// Brave's search service, or a gateway to it
    #[arg(long, value_name = "URL", default_value = "https://api.search.brave.com")]
    pub brave_url: String,
    // Hidden options are secrets: other processes can read a command line, so it may not hold them.
    #[arg(long, hide = true)]
    pub amap_key: Option<Secret>,
    #[arg(long, hide = true)]
    pub brave_key: Option<Secret>,
}

impl Default for Options {
    fn default() -> Self {
        Self::parse_from([env!("CARGO_PKG_NAME")])
    }
}

impl Default for Online {
    fn default() -> Self {
        Options::default().online
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Mode {
    #[value(alias = "http", alias = "streamable_http")]
    StreamableHttp,
    Sse,
    Stdio,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Privilege {
    Auto,
    Direct,
    Su,
    Rish,
    Adb,
    None,
}

/// Text that no log or error can show by accident.
#[derive(Clone, Deserialize)]
#[serde(from = "String")]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl From<String> for Secret {
    fn from(text: String) -> Self {
        Self(text.trim().to_owned())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("(secret)")
    }
}

fn address(text: &str) -> Result<IpAddr, String> {
    match text.trim().to_lowercase().as_str() {
        "localhost" => Ok([127, 0, 0, 1].into()),
        other => other.trim_matches(['[', ']']).parse().map_err(|_| "give an IP address, such as 0.0.0.0".into()),
    }
}

/// The question and the action that follows must both fit in a call.
fn confirm_seconds(text: &str) -> Result<u64, &'static str> {
    text.trim().parse().ok().filter(|seconds| (1..=45).contains(seconds)).ok_or("give a whole number from 1 to 45")
}

fn trimmed(text: &str) -> Result<String, String> {
    Ok(text.trim().to_owned())
}

fn path(text: &str) -> std::io::Result<PathBuf> {
    std::path::absolute(super::with_home(text))
}
