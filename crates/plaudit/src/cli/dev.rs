use std::{net::SocketAddr, time::Duration};

use anyhow::Result;
use clap::{ArgAction, Args, builder::BoolishValueParser};
use plaudit_local::{Postgres, Redis, free_port};
use plaudit_server::{Claims, Tokens};

use super::{
    data_dir::{DataDir, JWT_SECRET},
    demo,
    options::Storage,
    serve::on_stop_signal,
    serving::Serving,
};
use crate::Target;

#[derive(Args)]
pub(super) struct Dev {
    /// Fill a new installation with made-up articles, games and comments
    #[arg(long, env = "PLAUDIT_DEMO", action = ArgAction::SetTrue, value_parser = BoolishValueParser::new())]
    demo: bool,
    #[command(flatten)]
    data_dir: DataDir,
    #[command(flatten)]
    serving: Serving,
    #[command(flatten)]
    storage: Storage,
}

impl Dev {
    pub async fn run(self) -> Result<()> {
        let dir = &self.data_dir;
        let _lock = dir.lock()?;
        let secret =
            self.serving.secret.jwt_secret.clone().map_or_else(|| dir.secret(JWT_SECRET), Ok)?;
        let settings = self.serving.settings(Some(&secret)).await?;
        let listeners = self.serving.addresses.bind().await?;
        let stopping = on_stop_signal()?;

        let password = dir.secret("store-password")?;
        let mut redis = Redis::start(&dir.folder("redis")?, free_port()?, &password, "").await?;
        let mut postgres =
            Postgres::start(&dir.folder("postgres")?, free_port()?, &password).await?;
        let served = async {
            dir.publish_urls(&redis.url, &postgres.url)?;
            let store = self.storage.connect(dir.urls()?).await?;
            if self.demo && store.is_unused().await? {
                demo::fill(&store, &dir.path, settings.vote_window).await?;
            } else if self.demo {
                eprintln!("{} has content already, so the demo adds none.", dir.path.display());
            }
            let next_article = store.next_id(plaudit_board::PARTITION).await?;
            print!(
                "{}",
                welcome(listeners.grpc.local_addr()?, &settings.edge.tokens, next_article)?
            );
            crate::serve(Target::All, listeners, store, settings, stopping).await
        };
        let served = served.await;
        tokio::try_join!(redis.process.stop(), postgres.process.stop())?;
        served
    }
}

fn welcome(address: SocketAddr, tokens: &Tokens, next_article: i64) -> Result<String> {
    let token = |user| tokens.sign(&Claims::new(user, Duration::from_hours(30 * 24)));
    let (author, reader) = (token("author")?, token("reader")?);
    Ok(format!(
        r#"Plaudit is serving on {address}. Ctrl-C flushes and stops it. In another terminal, try:

grpcurl -plaintext {address} list
grpcurl -plaintext -H 'authorization: Bearer {author}' -d '{{"title": "Hello", "text": "First post", "groups": ["news"]}}' {address} plaudit.v1.ArticleService/PostArticle
grpcurl -plaintext -H 'authorization: Bearer {reader}' -d '{{"article_id": {next_article}, "vote": "VOTE_UP"}}' {address} plaudit.v1.ArticleService/VoteArticle
grpcurl -plaintext {address} plaudit.v1.RankingService/ListArticles

"#
    ))
}
