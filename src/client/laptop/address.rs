//! A daemon's address, as people write it.

use hyper::Uri;

use crate::error::{Result, bail};
use crate::text::quoted;

#[derive(Clone)]
pub struct Address {
    pub tls: bool,
    pub host: String,
    pub port: u16,
    pub authority: String,
}

impl Address {
    /// Takes `192.168.1.5`, `http://192.168.1.5:8000/mcp` and all between.
    pub fn parse(written: &str) -> Result<Self> {
        let text = written.trim().to_lowercase();
        let uri = if text.contains("://") { text.parse::<Uri>() } else { format!("http://{text}").parse() };
        let parts = uri.as_ref().ok().and_then(|uri| Some((uri.scheme_str()?, uri.host()?, uri.port_u16())));
        let Some((scheme @ ("http" | "https"), host, port)) = parts else {
            bail!("{} is not an address. Write it as the daemon prints it: http://192.168.1.5:8000", quoted(written));
        };
        let port = port.unwrap_or(super::DEFAULT_PHONE_PORT);
        Ok(Self {
            tls: scheme == "https",
            host: host.trim_matches(['[', ']']).into(),
            port,
            authority: format!("{host}:{port}"),
        })
    }

    pub fn loopback(port: u16, tls: bool) -> Self {
        Self { tls, host: "127.0.0.1".into(), port, authority: format!("127.0.0.1:{port}") }
    }

    pub fn url(&self) -> String {
        format!("{}://{}", if self.tls { "https" } else { "http" }, self.authority)
    }
}
