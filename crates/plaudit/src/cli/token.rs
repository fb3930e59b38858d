use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use plaudit_server::{Claims, Tokens};

use super::{
    data_dir::{DataDir, JWT_SECRET},
    options::{Secret, duration},
};

#[derive(Args)]
pub(super) struct Token {
    /// The user's ID
    #[arg(long, env = "PLAUDIT_USER", value_name = "NAME")]
    user: String,
    /// What the user may do
    #[arg(long, env = "PLAUDIT_ROLE", value_parser = ["user", "moderator", "admin"])]
    role: Option<String>,
    /// A badge to show with the user's comments
    #[arg(long, env = "PLAUDIT_TITLE")]
    title: Option<String>,
    /// What the badge adds to the heat of those comments, from 0 to 1,000
    #[arg(long, env = "PLAUDIT_TITLE_WEIGHT")]
    title_weight: Option<u16>,
    /// How long the token is good for
    #[arg(long, env = "PLAUDIT_EXPIRES_IN", default_value = "30d", value_parser = duration)]
    expires_in: Duration,
    #[command(flatten)]
    secret: Secret,
    #[command(flatten)]
    data_dir: DataDir,
}

impl Token {
    pub fn run(self) -> Result<()> {
        let secret = match self.secret.jwt_secret {
            Some(secret) => secret,
            None => self.data_dir.read(JWT_SECRET)?.with_context(|| {
                format!(
                    "set PLAUDIT_JWT_SECRET, or run `plaudit dev` on {}",
                    self.data_dir.path.display()
                )
            })?,
        };
        let claims = Claims {
            role: self.role.into(),
            title: self.title,
            title_weight: self.title_weight,
            ..Claims::new(&self.user, self.expires_in)
        };
        println!("{}", Tokens::new(Some(&secret), None)?.sign(&claims)?);
        Ok(())
    }
}
