//! A daemon's address, as people write it.

use url::Url;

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
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", &text));
        // The parser drops a port that is its scheme's default, and here no port means the daemon's default.
        let [plain, secure] = ["http", "https"].map(|scheme| Url::parse(&format!("{scheme}://{rest}")).ok());
        let port = [&plain, &secure].into_iter().find_map(|url| url.as_ref()?.port());
        let ("http" | "https", Some(host)) = (scheme, plain.as_ref().and_then(Url::host_str)) else {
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
