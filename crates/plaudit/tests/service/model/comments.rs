//! The model of comments, replies, likes and pins.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;

use super::{
    games::{Catalog, some_game},
    world::{Outcome, USERS, World, count, ranked, require},
};
use crate::prelude::*;

#[derive(Default)]
pub struct Threads {
    comments: BTreeMap<i64, Comment>,
    /// Each comment's game and ID, deleted ones too.
    posted: Vec<(String, i64)>,
}

struct Comment {
    author: &'static str,
    /// What only posts, edits and pins set.
    written: v1::Comment,
    likes: BTreeSet<&'static str>,
}

impl Threads {
    fn find(&mut self, catalog: &mut Catalog, game: &str, id: i64) -> Outcome<&mut Comment> {
        catalog.find(game)?;
        self.comments
            .get_mut(&id)
            .filter(|it| it.written.game_id == game)
            .ok_or("COMMENT_NOT_FOUND")
    }

    fn matching(
        &self,
        wanted: impl Fn(&v1::Comment) -> bool,
    ) -> impl DoubleEndedIterator<Item = &Comment> {
        self.comments.values().filter(move |comment| wanted(&comment.written))
    }

    fn seen_by(&self, user: &str, id: i64) -> v1::Comment {
        let Comment { written, likes, .. } = &self.comments[&id];
        let reply_count = count(self.matching(|it| it.parent_id == id));
        v1::Comment {
            like_count: count(likes),
            my_like: likes.contains(user),
            reply_count,
            ..written.clone()
        }
    }

    /// Latest first.
    fn list(&self, user: &str, wanted: impl Fn(&v1::Comment) -> bool) -> Vec<v1::Comment> {
        self.matching(wanted).rev().map(|comment| self.seen_by(user, comment.written.id)).collect()
    }

    fn heat(&self, top: &v1::Comment) -> i64 {
        let repliers = self.matching(|it| it.parent_id == top.id && it.author != top.author);
        let repliers: BTreeSet<_> = repliers.map(|reply| reply.author).collect();
        top.like_count + 2 * count(repliers) + if top.author == "veteran" { 2 } else { 0 }
    }

    fn post(
        &mut self,
        world: &mut World,
        catalog: &mut Catalog,
        request: &v1::PostCommentRequest,
        real: &v1::Comment,
    ) -> Outcome<i64> {
        let (author, game_id) = (world.caller()?, &request.game_id);
        if let Some(first) = world.recall(game_id, &request.request_id) {
            return self.find(catalog, game_id, first).map(|_| first);
        }
        catalog.find(game_id)?.unlocked()?;
        let mut written = v1::Comment {
            id: real.id,
            game_id: game_id.clone(),
            author: author.into(),
            author_title: if author == "veteran" { "Veteran".into() } else { String::new() },
            text: request.text.clone(),
            stars: request.stars,
            create_time: real.create_time,
            update_time: real.create_time,
            ..Default::default()
        };
        if request.parent_id == 0 {
            let game = catalog.find(game_id)?;
            game.comment_count += 1;
            game.shelved.insert((author, Shelf::Reviewed), world.step);
            game.stars.extend(request.stars.map(|stars| (author, stars)));
        } else {
            let answered = &self.find(catalog, game_id, request.parent_id)?.written;
            written.parent_id =
                if answered.parent_id == 0 { answered.id } else { answered.parent_id };
            written.reply_to.clone_from(&answered.author);
        }
        assert!(self.posted.iter().all(|(game, id)| if game == game_id {
            *id < real.id
        } else {
            *id != real.id
        }));
        self.posted.push((game_id.clone(), real.id));
        self.comments.insert(real.id, Comment { author, written, likes: BTreeSet::new() });
        world.remember(game_id, &request.request_id, real.id);
        Ok(real.id)
    }

    fn update(
        &mut self,
        world: &World,
        catalog: &mut Catalog,
        request: &v1::UpdateCommentRequest,
        real: &v1::Comment,
    ) -> Outcome<()> {
        let (user, comment) =
            (world.caller()?, self.find(catalog, &request.game_id, request.comment_id)?);
        require(comment.author == user, "NOT_OWNER")?;
        require(request.stars.is_none() || comment.written.parent_id == 0, "INVALID_FIELD")?;
        catalog
            .find(&request.game_id)?
            .unlocked()?
            .stars
            .extend(request.stars.map(|stars| (user, stars)));
        let mut edited = comment.written.clone();
        edited.text = request.text.clone().unwrap_or(edited.text);
        edited.stars = request.stars.or(edited.stars);
        if edited != comment.written {
            assert_ne!(real.update_time, edited.update_time);
            comment.written = v1::Comment { update_time: real.update_time, ..edited };
        }
        Ok(())
    }

    fn delete(
        &mut self,
        world: &World,
        catalog: &mut Catalog,
        request: &v1::DeleteCommentRequest,
    ) -> Outcome<()> {
        let (user, game_id, id) = (world.caller()?, &request.game_id, request.comment_id);
        require(world.moderates() || !request.void_rating, "ROLE_REQUIRED")?;
        let author = self.find(catalog, game_id, id)?.author;
        require(author == user || world.moderates(), "NOT_OWNER")?;
        self.comments.retain(|_, it| it.written.id != id && it.written.parent_id != id);

        let game = catalog.find(game_id)?;
        let left = || self.matching(|it| it.game_id == *game_id && it.parent_id == 0);
        game.comment_count = count(left());
        if left().all(|comment| comment.author != author) {
            game.shelved.remove(&(author, Shelf::Reviewed));
        }
        if request.void_rating {
            game.stars.remove(author);
        }
        Ok(())
    }

    fn pin(
        &mut self,
        world: &World,
        catalog: &mut Catalog,
        request: &v1::PinCommentRequest,
    ) -> Outcome<()> {
        world.caller()?;
        require(world.moderates(), "ROLE_REQUIRED")?;
        let others = count(self.matching(|it| {
            it.game_id == request.game_id && it.pinned && it.id != request.comment_id
        }));
        let comment = &mut self.find(catalog, &request.game_id, request.comment_id)?.written;
        require(comment.parent_id == 0, "INVALID_FIELD")?;
        require(others < 3 || !request.pinned(), "TOO_MANY_PINS")?;
        comment.pinned = request.pinned();
        Ok(())
    }
}

pub async fn step(world: &mut World, catalog: &mut Catalog, threads: &mut Threads) {
    // The first few comments get long threads, and now and then a comment is sought on the wrong game.
    let among = if world.chance(0.3) { threads.posted.len().min(4) } else { threads.posted.len() };
    let (mut game, id) =
        if among == 0 { (some_game(world), 999_999) } else { world.pick(&threads.posted[..among]) };
    if world.chance(0.04) {
        game = some_game(world);
    }
    let author = threads.comments.get(&id).map(|comment| comment.author);
    match world.rng.random_range(0..40) {
        0..13 => post(world, catalog, threads, &game, id).await,
        13..27 => {
            let likely = world.pick(&[author, author, Some("moderator"), None]);
            world.cast(likely);
            change(world, catalog, threads, &game, id).await;
        }
        _ => read(world, catalog, threads, &game, id).await,
    }
}

async fn post(
    world: &mut World,
    catalog: &mut Catalog,
    threads: &mut Threads,
    game: &str,
    id: i64,
) {
    world.cast(None);
    let request = if world.chance(0.35) {
        reply(game, id)
    } else {
        v1::PostCommentRequest {
            stars: world.maybe(&[1, 4, 5, 5]),
            ..comment(&some_game(world), "Words")
        }
    };
    let request = v1::PostCommentRequest { request_id: world.request_id(), ..request };
    let model = |world: &mut World, request: &_, real: v1::PostCommentResponse| {
        let id = threads.post(world, catalog, request, &real.comment.unwrap_or_default())?;
        Ok(v1::PostCommentResponse { comment: Some(threads.seen_by(world.user, id)) })
    };
    world.check(request, model).await;
}

async fn change(
    world: &mut World,
    catalog: &mut Catalog,
    threads: &mut Threads,
    game: &str,
    id: i64,
) {
    match world.rng.random_range(0..14) {
        0..3 => {
            let text = world.maybe(&["Words", "Other"]).map(Into::into);
            let request = v1::UpdateCommentRequest {
                text,
                stars: world.maybe(&[1, 5]),
                ..edit_comment(game, id, "")
            };
            let model = |world: &mut World, request: &_, real: v1::UpdateCommentResponse| {
                threads.update(world, catalog, request, &real.comment.unwrap_or_default())?;
                Ok(v1::UpdateCommentResponse { comment: Some(threads.seen_by(world.user, id)) })
            };
            world.check(request, model).await;
        }
        3..5 if threads.posted.iter().take(2).all(|(_, first)| *first != id) => {
            let request = v1::DeleteCommentRequest {
                void_rating: world.chance(0.3),
                ..delete_comment(game, id)
            };
            let model = |world: &mut World, request: &_, _| {
                threads.delete(world, catalog, request).map(|()| v1::DeleteCommentResponse {})
            };
            world.check(request, model).await;
        }
        5..8 => {
            let request = pin(game, id, world.chance(0.8));
            let model = |world: &mut World, request: &_, _| {
                threads.pin(world, catalog, request)?;
                Ok(v1::PinCommentResponse { comment: Some(threads.seen_by(world.user, id)) })
            };
            world.check(request, model).await;
        }
        _ => {
            let my_like = world.chance(0.7);
            let model = |world: &mut World, _: &_, _| {
                let (user, likes) = (world.caller()?, &mut threads.find(catalog, game, id)?.likes);
                likes.retain(|&liker| liker != user);
                likes.extend(my_like.then_some(user));
                Ok(v1::LikeCommentResponse { like_count: count(&*likes), my_like })
            };
            world.check(like(game, id, my_like), model).await;
        }
    }
}

async fn read(
    world: &mut World,
    catalog: &mut Catalog,
    threads: &mut Threads,
    game: &str,
    id: i64,
) {
    world.cast(None);
    let user = world.user;
    let (found, known) = (threads.find(catalog, game, id).map(drop), catalog.find(game).map(drop));
    match world.rng.random_range(0..10) {
        0 => {
            let expected =
                found.map(|()| v1::GetCommentResponse { comment: Some(threads.seen_by(user, id)) });
            world.check(get_comment(game, id), |_, _, _| expected).await;
        }
        1..3 => {
            let list = found.map(|()| reversed(&threads.list(user, |it| it.parent_id == id)));
            world.check_list(replies(game, id), list).await;
        }
        3..5 => {
            let (asked, game) = (world.maybe(&USERS), world.maybe(&[game]));
            let list = asked.map_or(world.caller(), Ok).and_then(|author| {
                game.map_or(Ok(()), |_| known)?;
                let wanted = |it: &v1::Comment| {
                    it.parent_id == 0
                        && it.author == author
                        && game.is_none_or(|game| it.game_id == game)
                };
                // Comments on different games come from different blocks of IDs.
                Ok(ranked(threads.list(user, wanted), |it| {
                    it.create_time.map(|time| (time.seconds, time.nanos))
                }))
            });
            let (user, game_id) =
                (asked.unwrap_or_default().into(), game.unwrap_or_default().into());
            world
                .check_list(
                    v1::ListUserCommentsRequest { user, game_id, ..Default::default() },
                    list,
                )
                .await;
        }
        _ => {
            let order = world.pick(&[CommentOrder::Unspecified, CommentOrder::New]);
            let stars = world.pick(&[None, None, None, Some(1), Some(5)]);
            let mut list = threads.list(user, |it| {
                it.game_id == game && it.parent_id == 0 && (stars.is_none() || it.stars == stars)
            });
            if order != CommentOrder::New {
                list.sort_by_cached_key(|it| (!it.pinned, -threads.heat(it)));
            }
            world
                .check_list(
                    v1::ListCommentsRequest { stars, ..comments(game, order) },
                    known.map(|()| list),
                )
                .await;
        }
    }
}
