//! The serving options. Each is declared once, as a flag; the environment and the config file are read as flags too.

use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Parser, ValueEnum};

use super::AppLimits;

mod sources;

#[derive(Clone, Debug, Parser)]
#[command(args_override_self = true, about = None, long_about = None)]
pub struct Options {
    /// How clients reach the daemon. Both HTTP modes serve every endpoint
    #[arg(long, value_enum, ignore_case = true, default_value_t = Mode::StreamableHttp)]
    pub mode: Mode,
    /// The address to listen on; 0.0.0.0 shares the phone on the LAN
    #[arg(long, default_value = "127.0.0.1", value_parser = address)]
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
    pub tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", value_parser = path)]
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
    /// What --apps and --deny-apps come to, with every source added up.
    #[arg(skip)]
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
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=45))]
    pub confirm_seconds: u64,
    /// The most text messages to send in an hour
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    pub sms_per_hour: u32,
    /// The only folder that the file tools can reach [default: ~/android-mcpd-files]
    #[arg(long, value_name = "FOLDER", value_parser = path)]
    pub files_root: Option<PathBuf>,

    /// How to get the shell user's rights, which the screen, input and logs need
    #[arg(long, value_enum, ignore_case = true, default_value_t = Privilege::Auto)]
    pub privilege: Privilege,
    /// Read and touch the screen through Android's stock commands only
    #[arg(long)]
    pub no_bridge: bool,
    /// Where uploads, photos and recordings wait [default: $TMPDIR]
    #[arg(long, value_name = "FOLDER", value_parser = path)]
    pub temp_dir: Option<PathBuf>,
    /// The least severe level to log: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub log_level: tracing::Level,
    /// The config file [default: ~/.config/android-mcpd/config.toml]
    #[arg(long, value_name = "FILE", value_parser = path)]
    pub config: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Browser, maps and web")]
    pub online: Online,
}

#[derive(Clone, Debug, clap::Args)]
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
#[derive(Clone)]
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

fn trimmed(text: &str) -> Result<String, String> {
    Ok(text.trim().to_owned())
}

fn path(text: &str) -> std::io::Result<PathBuf> {
    std::path::absolute(super::with_home(text))
}
