use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::options::Installation;

#[derive(Args)]
pub(super) struct Backup {
    /// The backup's folder
    dir: PathBuf,
    #[command(flatten)]
    installation: Installation,
}

impl Backup {
    pub async fn export(self) -> Result<()> {
        let rows = self.installation.connect().await?.export(&self.dir).await?;
        println!("Exported {rows} rows to {}.", self.dir.display());
        Ok(())
    }

    pub async fn restore(self) -> Result<()> {
        let rows = self.installation.connect().await?.restore(&self.dir).await?;
        println!("Restored {rows} rows.");
        Ok(())
    }
}
