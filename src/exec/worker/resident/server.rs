//! The worker's listener, which every app on the phone can reach.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::job;
use crate::exec::worker::Address;
use crate::exec::worker::handshake::Handshake;
use crate::exec::worker::wire::{Request, receive};
use crate::state::Paths;

/// Past this many connections that have not knocked rightly, the oldest is closed.
const STRANGER_LIMIT: usize = 128;
/// For all that comes before a command starts.
const PATIENCE: Duration = Duration::from_secs(10);

struct Server {
    address: Address,
    paths: Paths,
    /// For each connection that has knocked, the way to hand it its command's streams.
    knocked: Mutex<HashMap<SocketAddr, oneshot::Sender<TcpStream>>>,
    stop: mpsc::Sender<TcpStream>,
}

/// Serves until the daemon says to stop, and gives the connection on which it waits for the worker's end.
pub(super) async fn serve(listener: TcpListener, address: Address, paths: Paths) -> Option<TcpStream> {
    let (stop, mut stopped) = mpsc::channel(1);
    let server = Arc::new(Server { address, paths, knocked: Mutex::default(), stop });
    let mut strangers = VecDeque::<oneshot::Sender<()>>::new();
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            asker = stopped.recv() => return asker,
        };
        let Ok((stream, from)) = accepted else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        strangers.retain(|stranger| !stranger.is_closed());
        if strangers.len() >= STRANGER_LIMIT {
            strangers.pop_front();
        }
        let (place, pushed_out) = oneshot::channel();
        strangers.push_back(place);
        tokio::spawn(server.clone().converse(stream, from, pushed_out));
        // Lets the daemon knock before a flood of later connections can push it out.
        tokio::task::yield_now().await;
    }
}

impl Server {
    async fn converse(
        self: Arc<Self>,
        mut stream: TcpStream,
        from: SocketAddr,
        pushed_out: oneshot::Receiver<()>,
    ) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let handshake = Handshake::new(self.address.secret.as_bytes(), from, self.address.socket());
        let knock = tokio::select! {
            biased;
            knock = timeout(PATIENCE, handshake.hear(&mut stream)) => knock??,
            _ = pushed_out => return Ok(()),
        };
        // Before the answer, since the daemon may name this connection on another as soon as it has that.
        let streams = self.expect_streams(from);
        timeout(PATIENCE, handshake.admit(&mut stream, knock)).await??;
        match timeout(PATIENCE, receive(&mut stream)).await?? {
            Request::Run(command) => {
                let streams = timeout(PATIENCE, streams).await?.map_err(io::Error::other)?;
                job::run(&command, &self.paths, stream, streams).await?;
            }
            Request::StreamsOf(control) => drop(self.knocked().remove(&control).map(|waiting| waiting.send(stream))),
            Request::Stop => drop(self.stop.try_send(stream)),
        }
        Ok(())
    }

    fn expect_streams(&self, control: SocketAddr) -> oneshot::Receiver<TcpStream> {
        let (sender, streams) = oneshot::channel();
        let mut knocked = self.knocked();
        knocked.retain(|_, waiting| !waiting.is_closed());
        knocked.insert(control, sender);
        streams
    }

    fn knocked(&self) -> MutexGuard<'_, HashMap<SocketAddr, oneshot::Sender<TcpStream>>> {
        self.knocked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
