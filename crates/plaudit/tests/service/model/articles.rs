//! The model of articles, votes and groups.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;

use super::world::{Outcome, USERS, World, count, ranked, require};
use crate::prelude::*;

const GROUPS: [&str; 4] = ["rust", "go", "游戏", "z"];

#[derive(Default)]
pub struct Board {
    articles: BTreeMap<i64, Article>,
    /// Deleted ones too.
    ids: Vec<i64>,
}

struct Article {
    author: &'static str,
    /// What only posts and edits set.
    written: v1::Article,
    votes: BTreeMap<&'static str, Vote>,
}

impl Article {
    fn seen_by(&self, user: &str) -> v1::Article {
        let cast = |vote| count(self.votes.values().filter(|&&it| it == vote));
        let (upvotes, downvotes) = (cast(Vote::Up), cast(Vote::Down));
        v1::Article {
            upvotes,
            downvotes,
            votes: upvotes - downvotes,
            score: self.written.create_time.unwrap_or_default().seconds
                + 432 * (upvotes - downvotes),
            my_vote: self.votes.get(user).copied().unwrap_or(Vote::None).into(),
            ..self.written.clone()
        }
    }

    fn listed(&self, user: &str) -> v1::Article {
        v1::Article { text: String::new(), ..self.seen_by(user) }
    }
}

impl Board {
    fn find(&mut self, id: i64) -> Outcome<&mut Article> {
        self.articles.get_mut(&id).ok_or("ARTICLE_NOT_FOUND")
    }

    fn owned(&mut self, world: &World, id: i64, moderated: bool) -> Outcome<&mut Article> {
        let (user, article) = (world.caller()?, self.find(id)?);
        require(article.author == user || moderated && world.moderates(), "NOT_OWNER")
            .map(|()| article)
    }

    fn post(
        &mut self,
        world: &mut World,
        request: &v1::PostArticleRequest,
        real: &v1::Article,
    ) -> Outcome<v1::Article> {
        let author = world.caller()?;
        if let Some(first) = world.recall("", &request.request_id) {
            return Ok(self.find(first)?.seen_by(author));
        }
        require(
            self.articles
                .values()
                .all(|it| request.link.is_empty() || it.written.link != request.link),
            "DUPLICATE_LINK",
        )?;
        assert!(self.ids.last() < Some(&real.id), "{real:?}");
        let time = real.create_time.unwrap_or_default();
        let written = v1::Article {
            id: real.id,
            title: request.title.clone(),
            link: request.link.clone(),
            text: request.text.clone(),
            author: author.into(),
            groups: request.groups.clone(),
            create_time: Some(time),
            update_time: Some(time),
            vote_close_time: Some(prost_types::Timestamp {
                seconds: time.seconds + 604_800,
                ..time
            }),
            ..Default::default()
        };
        self.ids.push(real.id);
        world.remember("", &request.request_id, real.id);
        let article = Article { author, written, votes: [(author, Vote::Up)].into() };
        Ok(self.articles.entry(real.id).or_insert(article).seen_by(author))
    }

    fn update(
        &mut self,
        world: &World,
        request: &v1::UpdateArticleRequest,
        real: &v1::Article,
    ) -> Outcome<v1::Article> {
        let article = self.owned(world, request.article_id, false)?;
        let mut edited = article.written.clone();
        edited.title = request.title.clone().unwrap_or(edited.title);
        edited.text = request.text.clone().unwrap_or(edited.text);
        require(!edited.text.is_empty() || !edited.link.is_empty(), "INVALID_FIELD")?;
        if edited != article.written {
            assert_ne!(real.update_time, edited.update_time);
            article.written = v1::Article { update_time: real.update_time, ..edited };
        }
        Ok(article.seen_by(world.user))
    }

    fn ranking(&self, user: &str, request: &v1::ListArticlesRequest) -> Vec<v1::Article> {
        let articles = self.articles.values().map(|article| article.listed(user)).filter(|it| {
            (request.group.is_empty() || it.groups.contains(&request.group))
                && (request.author.is_empty() || it.author == request.author)
        });
        ranked(articles, |it| match request.order() {
            ArticleOrder::New => (0, it.id),
            ArticleOrder::Top => (it.votes, it.id),
            _ => (it.score, it.id),
        })
    }

    fn groups(&self) -> Vec<v1::Group> {
        let names = || self.articles.values().flat_map(|article| &article.written.groups);
        let group = |name: &String| v1::Group {
            name: name.clone(),
            article_count: count(names().filter(|it| *it == name)),
        };
        ranked(names().collect::<BTreeSet<_>>().into_iter().map(group), |it| {
            (it.article_count, it.name.clone())
        })
    }
}

/// Mostly a few large groups, and now and then one of many small ones.
fn some_groups(world: &mut World) -> Vec<String> {
    let mut groups: Vec<_> =
        GROUPS.into_iter().filter(|_| world.chance(0.4)).map(String::from).collect();
    groups.extend(world.chance(0.5).then(|| format!("small-{}", world.rng.random_range(0..90))));
    groups
}

pub async fn step(world: &mut World, board: &mut Board) {
    let article_id =
        if board.ids.is_empty() || world.chance(0.03) { 999_999 } else { world.pick(&board.ids) };
    world.cast(
        board
            .articles
            .get(&article_id)
            .map(|article| article.author)
            .filter(|_| article_id % 2 == 0),
    );
    if world.chance(0.65) {
        write(world, board, article_id).await;
    } else {
        read(world, board, article_id).await;
    }
}

async fn write(world: &mut World, board: &mut Board, article_id: i64) {
    match world.rng.random_range(0..20) {
        0..6 => {
            let link = format!("https://a.example/{}", world.rng.random_range(0..400));
            let (link, text) = world.pick(&[(&*link, ""), (&link, "Text"), ("", "Text")]);
            let (link, text, title) = (link.into(), text.into(), "Title".into());
            let request = v1::PostArticleRequest {
                title,
                link,
                text,
                groups: some_groups(world),
                request_id: world.request_id(),
            };
            let model = |world: &mut World, request: &_, real: v1::PostArticleResponse| {
                let article = board.post(world, request, &real.article.unwrap_or_default())?;
                Ok(v1::PostArticleResponse { article: Some(article) })
            };
            world.check(request, model).await;
        }
        6..8 => {
            let title = world.maybe(&["Title", "Other"]).map(Into::into);
            let text = world.maybe(&["", "Text", "Other"]).map(Into::into);
            let model = |world: &mut World, request: &_, real: v1::UpdateArticleResponse| {
                let article = board.update(world, request, &real.article.unwrap_or_default())?;
                Ok(v1::UpdateArticleResponse { article: Some(article) })
            };
            world.check(v1::UpdateArticleRequest { article_id, title, text }, model).await;
        }
        8..10 => {
            let model = |world: &mut World, _: &_, _| {
                board.owned(world, article_id, true)?;
                board.articles.remove(&article_id);
                Ok(v1::DeleteArticleResponse {})
            };
            world.check(v1::DeleteArticleRequest { article_id }, model).await;
        }
        10..12 => {
            let (add, mut remove) = (some_groups(world), some_groups(world));
            remove.retain(|name| !add.contains(name));
            let model = |world: &mut World, request: &v1::UpdateArticleGroupsRequest, _| {
                let groups = &mut board.owned(world, article_id, true)?.written.groups;
                groups.retain(|name| !request.remove.contains(name));
                let joined: Vec<_> =
                    request.add.iter().filter(|name| !groups.contains(name)).cloned().collect();
                groups.extend(joined);
                Ok(v1::UpdateArticleGroupsResponse { groups: groups.clone() })
            };
            world.check(v1::UpdateArticleGroupsRequest { article_id, add, remove }, model).await;
        }
        _ => {
            let cast = world.pick(&[Vote::Up, Vote::Down, Vote::None]);
            let model = |world: &mut World, _: &_, _| {
                let (user, article) = (world.caller()?, board.find(article_id)?);
                article.votes.insert(user, cast);
                let v1::Article { votes, upvotes, downvotes, score, my_vote, .. } =
                    article.seen_by(user);
                Ok(v1::VoteArticleResponse { votes, upvotes, downvotes, score, my_vote })
            };
            world.check(vote(article_id, cast), model).await;
        }
    }
}

async fn read(world: &mut World, board: &mut Board, article_id: i64) {
    let user = world.user;
    match world.rng.random_range(0..10) {
        0 => {
            let found = board
                .find(article_id)
                .map(|it| v1::GetArticleResponse { article: Some(it.seen_by(user)) });
            world.check(get_article(article_id), |_, _, _| found).await;
        }
        1 => {
            let article_ids: Vec<_> =
                (0..8).map(|_| world.pick(&[&board.ids[..], &[article_id]].concat())).collect();
            let articles = article_ids
                .iter()
                .filter_map(|id| Some(board.articles.get(id)?.listed(user)))
                .collect();
            world
                .check(v1::BatchGetArticlesRequest { article_ids }, |_, _, _| {
                    Ok(v1::BatchGetArticlesResponse { articles })
                })
                .await;
        }
        2 => world.check_list(v1::ListGroupsRequest::default(), Ok(board.groups())).await,
        scope => {
            let mut request = ranking(
                "",
                world.pick(&[ArticleOrder::Unspecified, ArticleOrder::New, ArticleOrder::Top]),
            );
            match scope {
                3..6 => request.group = world.pick(&GROUPS).into(),
                6 => request.author = world.pick(&USERS).into(),
                _ => {}
            }
            let list = board.ranking(user, &request);
            world.check_list(request, Ok(list)).await;
        }
    }
}
