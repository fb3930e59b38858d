//! The hot calls, from 100,000 users, skewed towards a few articles, groups, games and comments.

use std::{
    hash::{BuildHasher, Hash},
    sync::{Arc, LazyLock},
    time::Duration,
};

use foldhash::HashMap;
use http::HeaderValue;
use parking_lot::Mutex;
use plaudit_api::v1::{self, ArticleOrder, CommentOrder, Vote};
use plaudit_server::{Claims, Tokens};
use plaudit_testkit::{
    Rpc, SECRET,
    requests::{comment, comments, like, ranking, rate, view, vote},
};

use crate::{
    data::{GAMES, GROUPS, Scale, Site, USERS, game_id},
    load::{Measured, Until, drive},
    wire::Wire,
};

static TOKENS: LazyLock<Vec<HeaderValue>> = LazyLock::new(|| {
    let tokens = Tokens::new(Some(SECRET), None).unwrap();
    let sign = |n| tokens.sign(&Claims::new(&format!("user-{n}"), Duration::from_hours(24)));
    (0..USERS).map(|n| format!("Bearer {}", sign(n).unwrap()).try_into().unwrap()).collect()
});

#[derive(Clone, Copy)]
pub enum List {
    Front,
    Group,
    Comments,
    /// One of the first ten pages of any group or game, with no skew.
    Any,
}

#[derive(Clone, Copy)]
pub enum Call {
    Page(List),
    SignedInPage(List),
    /// Nine pages to one vote or like.
    Mix(List),
    Vote,
    /// All on one article.
    ViralVote,
    Like,
    Rate,
    Comment,
    View,
}

/// A page whose items are counted, but not decoded.
#[derive(prost::Message)]
struct Page {
    #[prost(bytes = "bytes", repeated, tag = 1)]
    items: Vec<bytes::Bytes>,
}

/// The users of one server.
pub struct Traffic {
    port: u16,
    scale: Scale,
    /// How often each user has voted on, liked or rated each thing, so that every write is a change.
    turns: Arc<Mutex<HashMap<u64, i32>>>,
}

/// An index below `count`, with the chance of each about inverse to it, as in Zipf's law.
#[expect(
    clippy::cast_precision_loss,
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "small"
)]
fn skewed(count: usize) -> usize {
    (count as f64 + 1.0).powf(rand::random()) as usize - 1
}

impl Traffic {
    /// For a server on `port` that has the site's data as it was loaded.
    pub async fn new(site: &Site, port: u16) -> Arc<Self> {
        LazyLock::force(&TOKENS);
        let traffic = Self { port, scale: site.scale, turns: Arc::default() };
        let marks = "SELECT 'vote', substr(user_id, 6), article_id FROM article_votes \
                     UNION ALL SELECT 'like', substr(user_id, 6), comment_id FROM comment_likes";
        for row in site.stores.postgres.sql(marks).await {
            let [kind, who, id] = row.split('|').collect::<Vec<_>>()[..] else { unreachable!() };
            traffic.turn((kind, who.parse::<usize>().unwrap(), id.parse::<i64>().unwrap()));
        }
        traffic.into()
    }

    /// The same users, for another server on the same data.
    pub fn through(&self, port: u16) -> Arc<Self> {
        Self { port, scale: self.scale, turns: self.turns.clone() }.into()
    }

    pub async fn measure(self: &Arc<Self>, call: Call, in_flight: usize, until: Until) -> Measured {
        let (traffic, wire) = (self.clone(), Arc::new(Wire::connect(self.port).await));
        let first_user = rand::random_range(0..USERS);
        drive(in_flight, until, move |n| {
            let (traffic, wire) = (traffic.clone(), wire.clone());
            // Users take turns, so that none has two writes in flight that might cancel out.
            let who = (first_user + 7_919 * n) % USERS;
            async move { traffic.make(&wire, call, n, who).await }
        })
        .await
    }

    fn turn(&self, key: impl Hash) -> i32 {
        let mut turns = self.turns.lock();
        let key = turns.hasher().hash_one(key);
        *turns.entry(key).and_modify(|turn| *turn += 1).or_default()
    }

    async fn make(&self, wire: &Wire, call: Call, n: usize, who: usize) {
        let (user, game) = (&TOKENS[who], skewed(GAMES));
        match call {
            Call::Page(list) => read(wire, None, list).await,
            Call::SignedInPage(list) => read(wire, Some(user), list).await,
            Call::Mix(list) if !n.is_multiple_of(10) => read(wire, None, list).await,
            Call::Like | Call::Mix(List::Comments) => {
                let id = self.scale.comment(game, skewed(self.scale.seen_comments()));
                let liked = self.turn(("like", who, id)) % 2 == 0;
                assert_eq!(wire.call(user, like(&game_id(game), id, liked)).await.my_like, liked);
            }
            Call::Vote | Call::ViralVote | Call::Mix(_) => {
                let among =
                    if matches!(call, Call::ViralVote) { 1 } else { self.scale.open_articles() };
                let id = self.scale.article(skewed(among));
                let cast =
                    if self.turn(("vote", who, id)) % 2 == 0 { Vote::Up } else { Vote::Down };
                let counted = wire.call(user, vote(id, cast)).await;
                assert!(counted.my_vote() == cast && counted.score != 0);
            }
            Call::Rate => {
                let stars = self.turn(("rate", who, game)) % 5 + 1;
                let rating = wire.call(user, rate(&game_id(game), stars)).await.rating.unwrap();
                assert!(rating.my_stars == Some(stars) && rating.rating_count > 0);
            }
            Call::Comment => {
                let request = comment(&game_id(game), &"A review of a few sentences. ".repeat(5));
                assert!(wire.call(user, request).await.comment.unwrap().id > 0);
            }
            Call::View => assert!(wire.call(user, view(&game_id(game), 1)).await.popularity > 0),
        }
    }
}

async fn read(wire: &Wire, user: Option<&HeaderValue>, list: List) {
    async fn count(wire: &Wire, user: Option<&HeaderValue>, request: impl Rpc) -> usize {
        wire.send::<_, Page>(user, request).await.items.len()
    }
    let group = |n, page| v1::ListArticlesRequest {
        page,
        ..ranking(&format!("group-{n}"), ArticleOrder::Score)
    };
    let game =
        |n, page| v1::ListCommentsRequest { page, ..comments(&game_id(n), CommentOrder::Hot) };
    let (found, expected) = match list {
        List::Front => (count(wire, user, ranking("", ArticleOrder::Score)).await, 25),
        List::Group => (count(wire, user, group(skewed(GROUPS), 0)).await, 25),
        List::Comments => (count(wire, user, game(skewed(GAMES), 0)).await, 10),
        List::Any => match (rand::random_range(0..GROUPS + GAMES), rand::random_range(1..=10)) {
            (n @ ..GROUPS, page) => (count(wire, user, group(n, page)).await, 25),
            (n, page) => (count(wire, user, game(n - GROUPS, page)).await, 10),
        },
    };
    assert_eq!(found, expected);
}
