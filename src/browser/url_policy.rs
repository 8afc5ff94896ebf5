//! Which addresses may be opened, read and driven.

use std::net::IpAddr;

use super::cited;
use crate::error::{Result, bail};
use crate::state::{Home, Options, lock};

pub const BLANK: &str = "about:blank";
const LENGTH_LIMIT: usize = 8192;

#[derive(Clone, Debug)]
pub struct UrlPolicy {
    /// The DevTools endpoint, which opens any address for whoever asks.
    endpoint: Option<(String, u16)>,
    /// Where the daemon serves its console, a tab of which holds the owner's token.
    own_ports: Vec<u16>,
    own_names: Vec<String>,
}

impl UrlPolicy {
    pub fn new(options: &Options, home: &Home) -> Self {
        let served = lock::holder(home).and_then(|holder| host_and_port(&holder.url?)).map(|(_, port)| port);
        Self {
            endpoint: options.online.devtools_url.as_deref().and_then(endpoint),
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
        if written.eq_ignore_ascii_case(BLANK) {
            return Ok(BLANK.into());
        }
        let url = match scheme(written) {
            Some(scheme) => scheme.to_ascii_lowercase() + &written[scheme.len()..],
            None => {
                let plain = format!("http://{written}");
                let is_local = host_and_port(&plain).is_some_and(|(host, _)| is_loopback(&host) || ip(&host).is_some());
                if is_local { plain } else { format!("https://{written}") }
            }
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
        url.split('#').next() == Some(BLANK) || (host_and_port(url).is_some() && !self.is_reserved(url))
    }

    /// For a script's origin, which a blank page inherits from its opener. An opaque one has no rights.
    pub fn allows_origin(&self, origin: &str) -> bool {
        matches!(origin, "" | "null" | "://") || self.allows(origin)
    }

    /// For a frame inside an allowed page, which may also hold what that page made itself.
    pub fn allows_frame(&self, url: &str) -> bool {
        let is_made = url.is_empty() || url == "about:srcdoc" || url.starts_with("data:");
        is_made || self.allows(url.strip_prefix("blob:").unwrap_or(url))
    }

    pub fn is_reserved(&self, url: &str) -> bool {
        let Some((host, port)) = host_and_port(url) else { return false };
        // DevTools answers under any IP address, and under no name but localhost.
        let is_endpoint =
            |(name, at): &(String, u16)| port == *at && (host == *name || is_loopback(&host) || ip(&host).is_some());
        let is_own = || {
            let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
            is_loopback(&host)
                || self.own_names.iter().any(|name| name.eq_ignore_ascii_case(&host))
                || interfaces.iter().any(|interface| Some(interface.ip()) == ip(&host))
        };
        self.endpoint.as_ref().is_some_and(is_endpoint) || (self.own_ports.contains(&port) && is_own())
    }

    /// Patterns for the requests that a page is not to make.
    pub fn blocked_requests(&self) -> Vec<String> {
        self.endpoint.iter().map(|(_, port)| format!("*:{port}/json*")).collect()
    }
}

/// The host and port of a configured DevTools address.
pub fn endpoint(written: &str) -> Option<(String, u16)> {
    let written = written.trim().to_ascii_lowercase();
    match written.split_once("://") {
        Some(("http" | "ws", rest)) => host_and_port(&format!("http://{rest}")),
        Some(_) => None,
        None => host_and_port(&format!("http://{written}")),
    }
}

/// `None` also for the host of `localhost:3000`.
fn scheme(written: &str) -> Option<&str> {
    let (scheme, rest) = written.split_once(':')?;
    let is_host = scheme.contains('.') || scheme.eq_ignore_ascii_case("localhost");
    let is_port = is_host && rest.split(['/', '?', '#']).next()?.parse::<u16>().is_ok();
    (!is_port && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))).then_some(scheme)
}

/// `None` unless it is http or https.
fn host_and_port(url: &str) -> Option<(String, u16)> {
    let (usual_port, rest) = match url.split_once("://")? {
        ("http", rest) => (80, rest),
        ("https", rest) => (443, rest),
        _ => return None,
    };
    let authority = rest.split(['/', '\\', '?', '#']).next()?.rsplit('@').next()?;
    let (host, port) = match authority.rsplit_once(':').filter(|_| !authority.ends_with(']')) {
        Some((host, port)) => (host, port.parse().ok()?),
        None => (authority, usual_port),
    };
    let host = host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase();
    (!host.is_empty() && !host.contains(' ')).then_some((host, port))
}

fn ip(host: &str) -> Option<IpAddr> {
    host.parse().ok().map(|address: IpAddr| address.to_canonical())
}

fn is_loopback(host: &str) -> bool {
    host.rsplit('.').next() == Some("localhost") || ip(host).is_some_and(|ip| ip.is_loopback() || ip.is_unspecified())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url_policy() -> UrlPolicy {
        UrlPolicy {
            endpoint: endpoint("HTTP://desk:9222/"),
            own_ports: vec![8000],
            own_names: vec!["phone.lan".into()],
        }
    }

    #[test]
    fn addresses_are_taken_as_people_write_them() {
        for (written, meant) in [
            (" example.com/a?b=c:d ", "https://example.com/a?b=c:d"),
            ("localhost:3000", "http://localhost:3000"),
            ("[::1]:3000/x", "http://[::1]:3000/x"),
            ("HTTP://例え.jp/A b", "http://例え.jp/A b"),
            ("http://example.com:8000", "http://example.com:8000"),
            ("About:Blank", BLANK),
        ] {
            assert_eq!(url_policy().admit(written).unwrap(), meant);
        }
    }

    #[test]
    fn all_else_is_refused() {
        let others = "FILE:///a /etc/hosts view-source:http://a.b javascript:1 data:,a content://a about:version \
            blob:http://a.b/c chrome://version devtools://a fi\tle:///a http:// http://desk:9222 http://a@10.0.0.2:9222/json \
            http://x.localhost.:9222 http://[::ffff:7f00:1]:8000 http://PHONE.lan:8000 0.0.0.0:8000";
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
