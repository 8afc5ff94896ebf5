//! Slow work runs on another thread, since the runtime has only one and every client waits for it.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;

use tokio_util::sync::CancellationToken;

use crate::error::{Result, bail};

tokio::task_local! {
    /// Whether the [`movable`] work that is being polled has called [`leave_runtime`].
    static HAS_LEFT: Arc<AtomicBool>;
}

/// Tells work on another thread that nobody waits for it any more.
#[derive(Clone, Default)]
pub struct Cancellation(CancellationToken);

impl Cancellation {
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }

    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            bail!("The call was cancelled.");
        }
        Ok(())
    }
}

/// A thread cannot be stopped from outside, so long `work` checks the [`Cancellation`], which dropping this future sets.
pub async fn run<T: Send + 'static>(work: impl FnOnce(Cancellation) -> Result<T> + Send + 'static) -> Result<T> {
    let cancellation = Cancellation::default();
    let _when_dropped = cancellation.0.clone().drop_guard();
    match tokio::task::spawn_blocking(move || work(cancellation)).await.map_err(|error| error.try_into_panic()) {
        Ok(result) => result,
        // The gate reports it, as it does a panic on the runtime's thread.
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        Err(Err(_)) => bail!("The daemon is stopping."),
    }
}

/// Runs `work` in place until it calls [`leave_runtime`], and from there on another thread. This is for work that is
/// nearly always quicker than waking a thread, and learns only midway that its input is large.
pub async fn movable<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    let has_left = Arc::new(AtomicBool::new(false));
    let mut work = Box::pin(HAS_LEFT.scope(has_left.clone(), work));
    let in_place = poll_fn(|context| match work.as_mut().poll(context) {
        Poll::Pending if has_left.load(Ordering::Relaxed) => Poll::Ready(None),
        polled => polled.map(Some),
    });
    if let Some(result) = in_place.await {
        return result;
    }
    let runtime = tokio::runtime::Handle::current();
    run(move |cancellation| {
        runtime.block_on(async {
            tokio::select! {
                biased;
                () = cancellation.0.cancelled() => bail!("The call was cancelled."),
                result = work => result,
            }
        })
    })
    .await
}

/// Moves the rest of the enclosing [`movable`] work off the runtime's thread. Outside one it does nothing.
pub async fn leave_runtime() {
    if HAS_LEFT.try_with(|has_left| has_left.swap(true, Ordering::Relaxed)).is_ok_and(|had_left| !had_left) {
        tokio::task::yield_now().await;
    }
}

#[cfg(test)]
mod tests {
    use std::thread::current;

    use tokio::sync::oneshot;

    use super::*;

    #[tokio::test]
    async fn work_changes_thread_only_when_it_asks_and_ends_when_dropped() {
        let threads = movable(async {
            tokio::task::yield_now().await;
            let before = current().id();
            leave_runtime().await;
            tokio::time::sleep(std::time::Duration::from_millis(1)).await;
            Ok([before, current().id()])
        });
        let threads = threads.await.unwrap();
        assert!(threads[0] == current().id() && threads[1] != threads[0]);

        let ((moved, has_moved), (held, dropped)) = (oneshot::channel(), oneshot::channel::<()>());
        let endless = movable(async move {
            let _held = held;
            leave_runtime().await;
            moved.send(()).unwrap();
            std::future::pending::<Result<()>>().await
        });
        tokio::select! {
            _ = endless => unreachable!(),
            _ = has_moved => {}
        }
        assert!(dropped.await.is_err());
    }
}
