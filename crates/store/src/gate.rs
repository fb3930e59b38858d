use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{Error, Result, batcher::MAX_WAIT};

/// Lets a few calls through at a time, has a bounded number wait, and sheds the rest.
pub(crate) struct Gate {
    running: Semaphore,
    waiting: Semaphore,
}

impl Gate {
    pub fn new(running: usize, waiting: usize) -> Self {
        Self { running: Semaphore::new(running), waiting: Semaphore::new(waiting) }
    }

    pub async fn enter(&self) -> Result<SemaphorePermit<'_>> {
        let _waiting = self.waiting.try_acquire().map_err(|_| Error::Overloaded)?;
        let turn = tokio::time::timeout(MAX_WAIT, self.running.acquire()).await;
        turn.ok().and_then(Result::ok).ok_or(Error::Overloaded)
    }
}
