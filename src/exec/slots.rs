//! Bounds how many children run at once.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::error::{Result, bail};

const WAIT: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub(super) struct Slots(Arc<Semaphore>);

impl Slots {
    pub fn new(count: usize) -> Self {
        Self(Arc::new(Semaphore::new(count)))
    }

    pub async fn take(&self) -> Result<OwnedSemaphorePermit> {
        match tokio::time::timeout(WAIT, self.0.clone().acquire_owned()).await {
            Ok(Ok(slot)) => Ok(slot),
            _ => bail!("The phone is busy with other calls, so nothing was done. Try again."),
        }
    }
}
