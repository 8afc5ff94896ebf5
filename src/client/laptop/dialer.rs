//! Opens one connection to a phone's daemon.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::adb::Device;
use super::address::Address;
use super::forward;
use crate::client::{Connection, Dial, tls};
use crate::error::{Because, Result};

pub const CONNECT_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Dialer {
    pub address: Address,
    /// With the daemon's port there, when the address is a forward's.
    pub device: Option<(Device, u16)>,
    pub pin: Arc<OnceLock<String>>,
    pub token: Option<String>,
}

impl Dial for Dialer {
    fn dial(&self) -> BoxFuture<'_, Result<Connection>> {
        Box::pin(async {
            let Address { host, port, authority, .. } = &self.address;
            if let Some((device, phone_port)) = &self.device {
                forward::open(device, *port, *phone_port).await?;
            }
            let unreachable = format!("Cannot reach {authority}, where the daemon must run with --host 0.0.0.0");
            let stream = timeout(CONNECT_WAIT, TcpStream::connect((host.as_str(), *port))).await;
            let stream = stream.because(&unreachable)?.because(&unreachable)?;
            let _ = stream.set_nodelay(true);
            // After connecting, so that the check covers the very socket that will get the token.
            if let Some((device, phone_port)) = &self.device {
                forward::check_listener(device, *phone_port).await?;
            }
            let stream = match self.address.tls {
                true => timeout(CONNECT_WAIT, tls::pinned(stream, host, &self.pin)).await.because(&unreachable)??,
                false => Box::new(stream),
            };
            Ok(Connection { stream, host: authority.clone(), token: self.token.clone(), restrictions: None })
        })
    }

    fn is_remote(&self) -> bool {
        true
    }
}
