use std::io::{Write, stdout};

use anyhow::Result;
use clap::{Args, Subcommand};
use plaudit_keys::UserId;

use super::options::Installation;

#[derive(Subcommand)]
pub(super) enum User {
    /// Print all that is held about a user, as JSON Lines
    Export(Named),
    /// Remove a user from both stores and correct every count, while the site serves
    Erase(Named),
}

#[derive(Args)]
pub(super) struct Named {
    /// The user's ID
    name: UserId,
    #[command(flatten)]
    installation: Installation,
}

impl User {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Export(Named { name, installation }) => {
                let print = |kind: &str, json: &str| {
                    writeln!(stdout(), r#"{{"kind":"{kind}","record":{json}}}"#)
                };
                installation.connect().await?.export_user(&name, print).await?;
            }
            Self::Erase(Named { name, installation }) => {
                println!(
                    "Records erased: {}",
                    installation.connect().await?.erase_user(&name).await?
                );
            }
        }
        Ok(())
    }
}
