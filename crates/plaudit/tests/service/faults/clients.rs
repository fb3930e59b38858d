//! Clients that write, retry with their request IDs until they are acknowledged, and read back.

use std::sync::Arc;

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use tokio_util::sync::CancellationToken;

use super::{
    history::{History, Write},
    inject::Rig,
};
use crate::prelude::*;

const GAMES: u32 = 12;

/// A client of each target. Comments are read back through a second replica.
#[derive(Clone)]
pub struct Services {
    pub articles: Client,
    pub groups: Client,
    pub comments: [Client; 2],
    pub games: Client,
}

pub async fn create_games(services: &Services, rig: &Rig) {
    for n in 0..GAMES {
        insist(&services.games.admin(), game(&format!("game-{n}"))).await.unwrap();
    }
    rig.flush().await;
}

/// Repeats a call for as long as the service or a store is away.
pub async fn insist<R: Rpc>(client: &Client, request: R) -> Result<R::Response, Refused> {
    let started = std::time::Instant::now();
    loop {
        match client.try_call(request.clone()).await.map_err(Refused::from) {
            // A broken connection has no reason.
            Err(refusal) if refusal.code == Code::Unavailable || refusal.reason.is_empty() => {
                assert!(
                    started.elapsed() < Duration::from_mins(3),
                    "{request:?} is stuck at {refusal:?}"
                );
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            outcome => return outcome,
        }
    }
}

struct Actor {
    services: Services,
    history: Arc<History>,
    rng: StdRng,
    name: String,
    /// This step's user, and when it began.
    user: (String, Client),
    era: u64,
    /// What it made that must survive.
    articles: Vec<i64>,
    comments: Vec<(String, i64)>,
}

pub async fn run(services: Services, history: Arc<History>, seed: u64, done: CancellationToken) {
    let users: Vec<_> = (0..8)
        .map(|n| format!("user-{seed}-{n}"))
        .map(|name| (name.clone(), services.games.user(&name)))
        .collect();
    let (rng, user) = (StdRng::seed_from_u64(seed), users[0].clone());
    let mut actor = Actor {
        services,
        history,
        rng,
        name: String::new(),
        user,
        era: 0,
        articles: vec![],
        comments: vec![],
    };
    for step in (0_u64..).take_while(|_| !done.is_cancelled()) {
        actor.name = format!("write-{seed}-{step}");
        actor.user = users.choose(&mut actor.rng).unwrap().clone();
        actor.era = actor.history.era();
        actor.step().await;
    }
}

impl Actor {
    /// `None` if a call was refused, which has then been noted.
    async fn step(&mut self) -> Option<()> {
        let game = format!("game-{}", self.rng.random_range(0..GAMES));
        // What it made lately is mostly in Redis, and the rest mostly has to be loaded.
        let reach = if self.rng.random_bool(0.8) { 2 } else { usize::MAX };
        let article = self.articles[self.articles.len().saturating_sub(reach)..]
            .choose(&mut self.rng)
            .copied();
        let comment = self.comments[self.comments.len().saturating_sub(reach)..]
            .choose(&mut self.rng)
            .cloned();
        match (self.rng.random_range(0..20), article, comment) {
            (0..5, Some(id), _) => self.vote(id).await,
            (5..9, _, Some((game, id))) => self.like(&game, id).await,
            (9, _, Some((game, id))) => self.answer_and_delete(&game, id).await,
            (10..13, ..) => self.view(game).await,
            (13..15, ..) => self.rate_and_shelve(&game).await,
            (15..17, ..) => self.post().await,
            _ => {
                let posted = self.say(crate::prelude::comment(&game, "")).await;
                posted.map(|id| self.comments.push((game, id)))
            }
        }
    }

    async fn call<R: Rpc>(&self, service: &Client, request: R) -> Option<R::Response> {
        let outcome = insist(&self.user.1.through(service), request).await;
        outcome.map_err(|refusal| self.expect(false, &format!("{}: {refusal:?}", R::PATH))).ok()
    }

    fn expect(&self, is_fresh: bool, what: &str) {
        if !is_fresh && self.history.is_safe_since(self.era) {
            self.history
                .note_stale_read(format!("{} missed an acknowledged write: {what}", self.name));
        }
    }

    fn set(&self, key: std::fmt::Arguments, value: &str) {
        self.history
            .acknowledge(self.era, Write::Set { key: key.to_string(), value: value.into() });
    }

    async fn post(&mut self) -> Option<()> {
        let group = format!("group-{}", self.rng.random_range(0..5));
        let request = v1::PostArticleRequest {
            request_id: self.name.clone(),
            ..article(&self.name, &[&group])
        };
        let id = self.call(&self.services.articles, request).await?.article?.id;
        if self.history.acknowledge(
            self.era,
            Write::Created { table: "articles", id, text: self.name.clone() },
        ) {
            self.articles.push(id);
            self.set(format_args!("vote {id} {}", self.user.0), "1");
        }
        let own = v1::ListArticlesRequest {
            author: self.user.0.clone(),
            page_size: 2,
            ..ranking("", ArticleOrder::New)
        };
        let latest = self.call(&self.services.groups, own).await?.articles;
        self.expect(
            latest.first().is_some_and(|article| article.id == id),
            "the author's latest article",
        );
        Some(())
    }

    async fn vote(&mut self, id: i64) -> Option<()> {
        let (cast, value) =
            *[(Vote::Up, "1"), (Vote::Down, "-1"), (Vote::None, "")].choose(&mut self.rng)?;
        self.call(&self.services.articles, vote(id, cast)).await?;
        self.set(format_args!("vote {id} {}", self.user.0), value);
        let read = self.call(&self.services.articles, get_article(id)).await?.article?;
        self.expect(read.my_vote() == cast, "my_vote");
        Some(())
    }

    /// Returns the comment's ID if it must survive.
    async fn say(&self, request: v1::PostCommentRequest) -> Option<i64> {
        let (text, game) = (self.name.clone(), request.game_id.clone());
        let request =
            v1::PostCommentRequest { text: text.clone(), request_id: text.clone(), ..request };
        let id = self.call(&self.services.comments[0], request).await?.comment?.id;
        let safe =
            self.history.acknowledge(self.era, Write::Created { table: "comments", id, text });
        self.call(&self.services.comments[1], get_comment(&game, id)).await?;
        safe.then_some(id)
    }

    async fn like(&mut self, game: &str, id: i64) -> Option<()> {
        let liked = self.rng.random_bool(0.7);
        let likes = self.call(&self.services.comments[0], like(game, id, liked)).await?.like_count;
        self.set(format_args!("like {id} {}", self.user.0), if liked { "1" } else { "" });
        let read = self.call(&self.services.comments[1], get_comment(game, id)).await?.comment?;
        self.expect((read.my_like, read.like_count) == (liked, likes), "my_like and like_count");
        Some(())
    }

    async fn answer_and_delete(&mut self, game: &str, top: i64) -> Option<()> {
        let id = self.say(reply(game, top)).await?;
        // A retry of a delete that went through finds nothing.
        let deleted =
            insist(&self.user.1.through(&self.services.comments[0]), delete_comment(game, id))
                .await;
        assert!(deleted.is_ok() || deleted == Err(no_comment()), "{deleted:?}");
        self.set(format_args!("deleted {id}"), "1");
        let thread = self.call(&self.services.comments[1], replies(game, top)).await?;
        self.expect(thread.comments.iter().all(|reply| reply.id != id), "a deleted reply");
        Some(())
    }

    async fn view(&mut self, game: String) -> Option<()> {
        let request = v1::RecordViewRequest { request_id: self.name.clone(), ..view(&game, 1) };
        let popularity = self.call(&self.services.games, request).await?.popularity;
        self.history.acknowledge(self.era, Write::Viewed { game: game.clone() });
        let read = self.call(&self.services.games, get_game(&game)).await?.game?;
        self.expect(read.popularity >= popularity, "popularity");
        Some(())
    }

    async fn rate_and_shelve(&mut self, game: &str) -> Option<()> {
        let (stars, tried) = (self.rng.random_range(1..=5), self.rng.random_bool(0.5));
        self.call(&self.services.comments[0], rate(game, stars)).await?;
        self.set(format_args!("stars {game} {}", self.user.0), &stars.to_string());
        let read = self.call(&self.services.games, shelve(game, Shelf::Tried, tried)).await?.game?;
        self.set(format_args!("tried {game} {}", self.user.0), if tried { "1" } else { "" });
        self.expect(read.rating?.my_stars == Some(stars), "my_stars");
        Some(())
    }
}
