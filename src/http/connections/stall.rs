//! Gives up on a client that stops sending its request's body, or stops reading its reply.

use std::io::{self, ErrorKind, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Sleep, sleep};

const STALL_LIMIT: Duration = Duration::from_secs(60);

/// A stream whose writes, or a body whose reads, fail once they have made no progress for [`STALL_LIMIT`].
pub struct Watched<T> {
    inner: T,
    /// It exists only during a stall, so a healthy connection costs no timer.
    deadline: Option<Pin<Box<Sleep>>>,
}

impl<T: Unpin> Watched<T> {
    pub fn new(inner: T) -> Self {
        Self { inner, deadline: None }
    }

    fn watch<R>(
        &mut self,
        context: &mut Context,
        poll: impl FnOnce(Pin<&mut T>, &mut Context) -> Poll<io::Result<R>>,
    ) -> Poll<io::Result<R>> {
        if let Poll::Ready(progress) = poll(Pin::new(&mut self.inner), context) {
            self.deadline = None;
            return Poll::Ready(progress);
        }
        ready!(self.deadline.get_or_insert_with(|| Box::pin(sleep(STALL_LIMIT))).as_mut().poll(context));
        Poll::Ready(Err(io::Error::new(ErrorKind::TimedOut, format!("the client stalled for {STALL_LIMIT:?}"))))
    }
}

/// Reads have no limit, since a client sends nothing while its call runs.
impl<T: AsyncRead + Unpin> AsyncRead for Watched<T> {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_read(context, buffer)
    }
}

impl<T: AsyncWrite + Unpin> AsyncWrite for Watched<T> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.watch(context, |stream, context| stream.poll_write(context, bytes))
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        all: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        self.watch(context, |stream, context| stream.poll_write_vectored(context, all))
    }

    fn is_write_vectored(&self) -> bool {
        self.inner.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.watch(context, AsyncWrite::poll_flush)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.watch(context, AsyncWrite::poll_shutdown)
    }
}

impl Body for Watched<Incoming> {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        self.watch(context, |body, context| body.poll_frame(context).map_err(io::Error::other).map(Option::transpose))
            .map(Result::transpose)
    }

    fn is_end_stream(&self) -> bool {
        self.inner.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.inner.size_hint()
    }
}
