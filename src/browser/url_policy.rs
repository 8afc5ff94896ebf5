//! Which addresses may be opened, read and driven.
//!
//! An address is parsed by the WHATWG rules that the browser follows, and the browser is given the parsed form. So
//! both mean the same host, however it was spelt.

use std::net::IpAddr;

use url::{Host, Url};

use super::cited;
use crate::error::{Result, bail};
use crate::state::{Home, Options, lock};

pub const BLANK: &str = "about:blank";
const LENGTH_LIMIT: usize = 8192;

#[derive(Clone, Debug)]
pub struct UrlPolicy {
    /// The DevTools endpoint, which opens any address for whoever asks.
    endpoint: Option<Server>,
    /// Where the daemon serves its console, a tab of which holds the owner's token.
    own_ports: Vec<u16>,
    own_names: Vec<String>,
}

/// The host and port of an http or https address.
#[derive(Clone, Debug)]
struct Server {
    /// With no brackets and no final dot.
    host: String,
    ip: Option<IpAddr>,
    port: u16,
}

impl Server {
    fn of(url: &str) -> Option<Self> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let ip = match url.host()? {
            Host::Domain(_) => None,
            Host::Ipv4(address) => Some(address.into()),
            Host::Ipv6(address) => Some(address.to_canonical()),
        };
        let host = url.host_str()?.trim_matches(['[', ']']).trim_end_matches('.').into();
        Some(Self { host, ip, port: url.port_or_known_default()? })
    }

    /// A configured DevTools address.
    fn endpoint(written: &str) -> Option<Self> {
        let written = written.trim().to_ascii_lowercase();
        match written.split_once("://") {
            Some(("http" | "ws", rest)) => Self::of(&format!("http://{rest}")),
            Some(_) => None,
            None => Self::of(&format!("http://{written}")),
        }
    }

    fn is_loopback(&self) -> bool {
        self.host.rsplit('.').next() == Some("localhost")
            || self.ip.is_some_and(|ip| ip.is_loopback() || ip.is_unspecified())
    }

    fn is_address_or_localhost(&self) -> bool {
        self.ip.is_some() || self.is_loopback()
    }
}

impl UrlPolicy {
    pub fn new(options: &Options, home: &Home) -> Self {
        let served = lock::holder(home).and_then(|holder| Server::of(&holder.url?)).map(|server| server.port);
        Self {
            endpoint: options.online.devtools_url.as_deref().and_then(Server::endpoint),
            own_ports: served.into_iter().chain([options.port]).collect(),
            own_names: options.allow_host.clone(),
        }
    }

    /// The address that a caller means, if it may be opened.
    pub fn admit(&self, written: &str) -> Result<String> {
        let written = written.trim();
        if written.len() > LENGTH_LIMIT || written.contains(char::is_control) {
            bail!("An address is one line of at most {LENGTH_LIMIT} bytes.");
        }
        if written.starts_with('/') {
            bail!("Only http, https and about:blank are opened, not {}.", cited(written));
        }
        if written.eq_ignore_ascii_case(BLANK) {
            return Ok(BLANK.into());
        }
        let plain = format!("http://{written}");
        let url = if has_scheme(written) {
            written.to_owned()
        } else if Server::of(&plain).is_some_and(|server| server.is_address_or_localhost()) {
            plain
        } else {
            format!("https://{written}")
        };
        let url = match Url::parse(&url) {
            Ok(url) => String::from(url),
            Err(cause) => bail!("{} is not a web address: {cause}.", cited(written)),
        };
        if self.is_reserved(&url) {
            bail!("{} is the DevTools endpoint or this daemon, which no page may show.", cited(written));
        }
        if !self.allows(&url) {
            bail!("Only http, https and about:blank are opened, not {}.", cited(written));
        }
        Ok(url)
    }

    /// For an address as the browser writes it.
    pub fn allows(&self, url: &str) -> bool {
        url.split('#').next() == Some(BLANK) || (Server::of(url).is_some() && !self.is_reserved(url))
    }

    /// For a script's origin, which a blank page inherits from its opener. An opaque one has no rights.
    pub fn allows_origin(&self, origin: &str) -> bool {
        matches!(origin, "" | "null" | "://") || self.allows(origin)
    }

    /// For a frame inside an allowed page, which may also hold a document that the page made itself.
    pub fn allows_frame(&self, url: &str) -> bool {
        let is_made = url.is_empty() || url == "about:srcdoc" || url.starts_with("data:");
        is_made || self.allows(url.strip_prefix("blob:").unwrap_or(url))
    }

    pub fn is_reserved(&self, url: &str) -> bool {
        let Some(server) = Server::of(url) else { return false };
        // DevTools answers under any IP address, and under no name but localhost.
        let is_endpoint = |endpoint: &Server| {
            server.port == endpoint.port && (server.host == endpoint.host || server.is_address_or_localhost())
        };
        let is_own = || {
            let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
            server.is_loopback()
                || self.own_names.iter().any(|name| name.eq_ignore_ascii_case(&server.host))
                || interfaces.iter().any(|interface| Some(interface.ip()) == server.ip)
        };
        self.endpoint.as_ref().is_some_and(is_endpoint) || (self.own_ports.contains(&server.port) && is_own())
    }

    /// Patterns for the requests that a page is not to make.
    pub fn blocked_requests(&self) -> Vec<String> {
        self.endpoint.iter().map(|endpoint| format!("*:{}/json*", endpoint.port)).collect()
    }
}

/// The host and port of a configured DevTools address.
pub fn endpoint(written: &str) -> Option<(String, u16)> {
    Server::endpoint(written).map(|server| (server.host, server.port))
}

/// To the parser `localhost:3000` and `example.com:8080` begin with a scheme. To a person they are a host and a port.
fn has_scheme(written: &str) -> bool {
    let is_host_and_port = |url: Url| {
        let is_host = url.scheme().contains('.') || url.scheme() == "localhost";
        is_host && url.path().split('/').next().is_some_and(|port| port.parse::<u16>().is_ok())
    };
    match Url::parse(written) {
        Ok(url) => !is_host_and_port(url),
        Err(error) => error != url::ParseError::RelativeUrlWithoutBase,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url_policy() -> UrlPolicy {
        UrlPolicy {
            endpoint: Server::endpoint("HTTP://desk:9222/"),
            own_ports: vec![8000],
            own_names: vec!["phone.lan".into()],
        }
    }

    #[test]
    fn addresses_are_taken_as_people_write_them() {
        for (written, meant) in [
            (" example.com/a?b=c:d ", "https://example.com/a?b=c:d"),
            ("localhost:3000", "http://localhost:3000/"),
            ("[::1]:3000/x", "http://[::1]:3000/x"),
            ("HTTP://例え.jp/A b", "http://xn--r8jz45g.jp/A%20b"),
            ("http://example.com:8000", "http://example.com:8000/"),
            ("About:Blank", BLANK),
        ] {
            assert_eq!(url_policy().admit(written).unwrap(), meant);
        }
    }

    #[test]
    fn all_else_is_refused() {
        let others = "FILE:///a /etc/hosts view-source:http://a.b javascript:1 data:,a content://a about:version \
            blob:http://a.b/c chrome://version devtools://a fi\tle:///a http:// http://desk:9222 http://a@10.0.0.2:9222/json \
            http://x.localhost.:9222 http://[::ffff:7f00:1]:8000 http://PHONE.lan:8000 0.0.0.0:8000 \
            http://127.1:8000 http://0x7f000001:8000 2130706433:8000 http://%6cocalhost:8000 http://ｌocalhost:08000 \
            http://127。0。0。1:8000 http:localhost:8000 http:\\\\localhost:8000 http://localhost:8000\\@example.com";
        for written in others.split(' ') {
            assert!(url_policy().admit(written).is_err(), "{written}");
        }
    }

    #[test]
    fn whatever_is_admitted_is_a_web_address() {
        let parts = ["http", "file", ":", "/", "//", "\\", "@", "[", "]", "é", "80", " ", "#", "about:blank", "."];
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..5000 {
            let written: String = (0..random.usize(..8)).filter_map(|_| random.choice(parts)).collect();
            if let Ok(url) = url_policy().admit(&written) {
                assert!(["http://", "https://", BLANK].iter().any(|start| url.starts_with(start)), "{written}");
            }
        }
    }
}
