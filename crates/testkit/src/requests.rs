//! Short ways to write the usual requests. Each is named for what a user does.
#![allow(missing_docs, reason = "the names say it")]

use plaudit_api::v1::{self, ArticleOrder, CommentOrder, GameOrder, Shelf, Vote};

use crate::Client;

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(ToString::to_string).collect()
}

pub fn article(title: &str, groups: &[&str]) -> v1::PostArticleRequest {
    v1::PostArticleRequest {
        title: title.into(),
        text: "Text".into(),
        groups: strings(groups),
        ..Default::default()
    }
}

pub fn get_article(article_id: i64) -> v1::GetArticleRequest {
    v1::GetArticleRequest { article_id }
}

pub fn vote(article_id: i64, vote: Vote) -> v1::VoteArticleRequest {
    v1::VoteArticleRequest { article_id, vote: vote.into() }
}

pub fn regroup(article_id: i64, add: &[&str], remove: &[&str]) -> v1::UpdateArticleGroupsRequest {
    v1::UpdateArticleGroupsRequest { article_id, add: strings(add), remove: strings(remove) }
}

/// An empty `group` is the whole site.
pub fn ranking(group: &str, order: ArticleOrder) -> v1::ListArticlesRequest {
    v1::ListArticlesRequest { group: group.into(), order: order.into(), ..Default::default() }
}

pub fn front_page() -> v1::ListArticlesRequest {
    v1::ListArticlesRequest::default()
}

pub fn game(id: &str) -> v1::UpsertGameRequest {
    v1::UpsertGameRequest { game_id: id.into(), title: Some("A game".into()), ..Default::default() }
}

pub fn get_game(id: &str) -> v1::GetGameRequest {
    v1::GetGameRequest { game_id: id.into() }
}

pub fn view(game: &str, count: i64) -> v1::RecordViewRequest {
    v1::RecordViewRequest { game_id: game.into(), count, request_id: String::new() }
}

pub fn chart(order: GameOrder) -> v1::ListGamesRequest {
    v1::ListGamesRequest { order: order.into(), ..Default::default() }
}

pub fn shelve(game: &str, shelf: Shelf, present: bool) -> v1::SetShelfRequest {
    v1::SetShelfRequest { game_id: game.into(), shelf: shelf.into(), present: Some(present) }
}

pub fn shelf(shelf: Shelf) -> v1::ListShelfRequest {
    v1::ListShelfRequest { shelf: shelf.into(), ..Default::default() }
}

pub fn comment(game: &str, text: &str) -> v1::PostCommentRequest {
    v1::PostCommentRequest { game_id: game.into(), text: text.into(), ..Default::default() }
}

pub fn review(game: &str, stars: i32) -> v1::PostCommentRequest {
    v1::PostCommentRequest { stars: Some(stars), ..comment(game, "A review") }
}

pub fn reply(game: &str, parent_id: i64) -> v1::PostCommentRequest {
    v1::PostCommentRequest { parent_id, ..comment(game, "A reply") }
}

pub fn get_comment(game: &str, comment_id: i64) -> v1::GetCommentRequest {
    v1::GetCommentRequest { game_id: game.into(), comment_id }
}

pub fn edit_comment(game: &str, comment_id: i64, text: &str) -> v1::UpdateCommentRequest {
    v1::UpdateCommentRequest {
        game_id: game.into(),
        comment_id,
        text: Some(text.into()),
        stars: None,
    }
}

pub fn delete_comment(game: &str, comment_id: i64) -> v1::DeleteCommentRequest {
    v1::DeleteCommentRequest { game_id: game.into(), comment_id, void_rating: false }
}

pub fn like(game: &str, comment_id: i64, liked: bool) -> v1::LikeCommentRequest {
    v1::LikeCommentRequest { game_id: game.into(), comment_id, liked: Some(liked) }
}

pub fn pin(game: &str, comment_id: i64, pinned: bool) -> v1::PinCommentRequest {
    v1::PinCommentRequest { game_id: game.into(), comment_id, pinned: Some(pinned) }
}

pub fn comments(game: &str, order: CommentOrder) -> v1::ListCommentsRequest {
    v1::ListCommentsRequest { game_id: game.into(), order: order.into(), ..Default::default() }
}

pub fn replies(game: &str, comment_id: i64) -> v1::ListRepliesRequest {
    v1::ListRepliesRequest { game_id: game.into(), comment_id, ..Default::default() }
}

pub fn rate(game: &str, stars: i32) -> v1::RateGameRequest {
    v1::RateGameRequest { game_id: game.into(), stars }
}

pub fn get_rating(game: &str) -> v1::GetRatingRequest {
    v1::GetRatingRequest { game_id: game.into() }
}

/// Calls that must succeed, unwrapped to what a test wants from them.
impl Client {
    pub async fn post(&self, request: v1::PostArticleRequest) -> i64 {
        self.call(request).await.article.unwrap().id
    }

    pub async fn say(&self, request: v1::PostCommentRequest) -> i64 {
        self.call(request).await.comment.unwrap().id
    }

    pub async fn article(&self, id: i64) -> v1::Article {
        self.call(get_article(id)).await.article.unwrap()
    }

    pub async fn comment(&self, game: &str, id: i64) -> v1::Comment {
        self.call(get_comment(game, id)).await.comment.unwrap()
    }

    pub async fn rating(&self, game: &str) -> v1::Rating {
        self.call(get_rating(game)).await.rating.unwrap()
    }

    pub async fn game(&self, id: &str) -> v1::Game {
        self.call(get_game(id)).await.game.unwrap()
    }

    pub async fn profile(&self) -> v1::GetProfileResponse {
        self.call(v1::GetProfileRequest::default()).await
    }
}
