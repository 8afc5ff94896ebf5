//! Slow work runs on another thread, since the runtime has only one and every client waits for it.

use tokio_util::sync::CancellationToken;

use crate::error::{Result, bail};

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
