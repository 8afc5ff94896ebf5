//! Accepts connections, and keeps strangers who only hold them open from crowding out clients.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use axum::Router;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, UnixListener};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use crate::client::local::is_own_user;

/// Past this many connections that have shown no token, the oldest is closed.
const STRANGER_LIMIT: usize = 256;
/// For a TLS handshake, for a request's head, and between requests.
const PATIENCE: Duration = Duration::from_secs(120);
const HEAD_LIMIT: usize = 64 << 10;

/// The other end of a connection.
pub struct Peer {
    pub address: IpAddr,
    pub reached_at: IpAddr,
    /// The kernel vouches that it runs as our own user, who can read the owner's token anyway.
    pub is_own_user: bool,
    trusted: AtomicBool,
    closed: CancellationToken,
}

impl Peer {
    fn new(address: IpAddr, reached_at: IpAddr, is_own_user: bool) -> Arc<Self> {
        let (address, reached_at) = (address.to_canonical(), reached_at.to_canonical());
        Arc::new(Self { address, reached_at, is_own_user, trusted: false.into(), closed: CancellationToken::new() })
    }

    /// It has shown a token.
    pub fn trust(&self) {
        self.trusted.store(true, Ordering::Relaxed);
    }
}

#[derive(Default)]
struct Strangers(VecDeque<Weak<Peer>>);

impl Strangers {
    fn admit(&mut self, peer: &Arc<Peer>) {
        self.0.retain(|peer| peer.upgrade().is_some_and(|peer| !peer.trusted.load(Ordering::Relaxed)));
        if self.0.len() >= STRANGER_LIMIT
            && let Some(oldest) = self.0.pop_front().and_then(|peer| peer.upgrade())
        {
            oldest.closed.cancel();
        }
        self.0.push_back(Arc::downgrade(peer));
    }
}

pub async fn serve_tcp(listener: TcpListener, tls: Option<TlsAcceptor>, router: Router) {
    let mut strangers = Strangers::default();
    loop {
        let (stream, from) = accept(|| listener.accept()).await;
        let Ok(reached_at) = stream.local_addr() else { continue };
        // Without this, a reply sent in two writes stalls for 40 ms.
        let _ = stream.set_nodelay(true);
        let peer = Peer::new(from.ip(), reached_at.ip(), false);
        strangers.admit(&peer);
        let (tls, router) = (tls.clone(), router.clone());
        tokio::spawn(peer.closed.clone().run_until_cancelled_owned(async move {
            let Some(tls) = tls else { return converse(stream, peer, router).await };
            if let Ok(Ok(stream)) = Box::pin(tokio::time::timeout(PATIENCE, tls.accept(stream))).await {
                Box::pin(converse(stream, peer, router)).await;
            }
        }));
        // Lets a client show its token before a flood of later connections can push it out.
        tokio::task::yield_now().await;
    }
}

pub async fn serve_local(listener: UnixListener, router: Router) {
    loop {
        let (stream, _) = accept(|| listener.accept()).await;
        if is_own_user(&stream) {
            let here = Ipv4Addr::LOCALHOST.into();
            tokio::spawn(converse(stream, Peer::new(here, here, true), router.clone()));
        }
    }
}

async fn accept<T, F: Future<Output = std::io::Result<T>>>(next: impl Fn() -> F) -> T {
    loop {
        match next().await {
            Ok(accepted) => return accepted,
            Err(error) => {
                tracing::warn!("Cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin, peer: Arc<Peer>, router: Router) {
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(peer.clone());
        router.call(request)
    });
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(HEAD_LIMIT);
    if let Err(error) = http.serve_connection(TokioIo::new(stream), service).await {
        tracing::debug!("A connection ended: {error}");
    }
}
