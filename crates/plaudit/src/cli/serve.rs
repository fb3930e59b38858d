use anyhow::Result;
use clap::Args;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::{
    options::{Storage, Urls},
    serving::Serving,
};
use crate::Target;

#[derive(Args)]
pub(super) struct Serve {
    pub target: Target,
    #[command(flatten)]
    urls: Urls,
    #[command(flatten)]
    serving: Serving,
    #[command(flatten)]
    storage: Storage,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        let settings = self.serving.settings(self.serving.secret.jwt_secret.as_deref()).await?;
        let store = self.storage.connect(self.urls).await?;
        let stopping = on_stop_signal()?;
        let listeners = self.serving.addresses.bind().await?;
        crate::serve(self.target, listeners, store, settings, stopping).await
    }
}

/// A token that Ctrl-C or SIGTERM cancels.
pub(super) fn on_stop_signal() -> Result<CancellationToken> {
    let stopping = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signal, stopping) = (signal(kind)?, stopping.clone());
        tokio::spawn(async move {
            signal.recv().await;
            stopping.cancel();
        });
    }
    Ok(stopping)
}
