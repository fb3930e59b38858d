use plaudit_api::{
    Encoded,
    v1::{self, CommentOrder, comment_service_server::CommentService},
};
use plaudit_catalog::Refusal;
use plaudit_server::{Error, Identified, Listed, Reply, field, list, reply};
use plaudit_store::{Pages, Quota, Store};
use tonic::Request;

use crate::{
    delete, fields, get, like,
    lists::{GameComments, Replies, UserComments, UserGameComments},
    pin,
    post::{Author, Draft},
    thread::Comment,
    update,
};

pub(crate) struct Comments {
    store: Store,
    quota: Option<Quota>,
    by_game: Pages<GameComments>,
    by_thread: Pages<Replies>,
    by_user: Pages<UserComments>,
    by_user_and_game: Pages<UserGameComments>,
}

impl Comments {
    pub fn new(store: Store, quota: Option<Quota>) -> Self {
        Self {
            by_game: Pages::new(store.clone(), Comment::encode),
            by_thread: Pages::new(store.clone(), Comment::encode),
            by_user: Pages::new(store.clone(), Comment::encode),
            by_user_and_game: Pages::new(store.clone(), Comment::encode),
            store,
            quota,
        }
    }
}

#[tonic::async_trait]
impl CommentService for Comments {
    async fn post_comment(
        &self,
        request: Request<v1::PostCommentRequest>,
    ) -> Reply<v1::PostCommentResponse> {
        let caller = request.caller()?;
        let author =
            Author { user: &caller.user, title: &caller.title, title_weight: caller.title_weight };
        let comment = Draft::parse(author, request.get_ref())?
            .post(&self.store, caller.quota(self.quota))
            .await?;
        reply(v1::PostCommentResponse { comment: Some(comment) })
    }

    async fn get_comment(
        &self,
        request: Request<v1::GetCommentRequest>,
    ) -> Reply<v1::GetCommentResponse> {
        let v1::GetCommentRequest { game_id, comment_id } = request.get_ref();
        let (game, id) = (fields::game_id(game_id)?, fields::comment_id(*comment_id)?);
        let comment = get::get(&self.store, request.viewer(), &game, id).await?;
        reply(v1::GetCommentResponse { comment: Some(Comment::message(&comment)) })
    }

    async fn update_comment(
        &self,
        request: Request<v1::UpdateCommentRequest>,
    ) -> Reply<v1::UpdateCommentResponse> {
        let comment = update::update(&self.store, request.caller()?, request.get_ref()).await?;
        reply(v1::UpdateCommentResponse { comment: Some(comment) })
    }

    async fn delete_comment(
        &self,
        request: Request<v1::DeleteCommentRequest>,
    ) -> Reply<v1::DeleteCommentResponse> {
        delete::delete(&self.store, request.caller()?, request.get_ref()).await?;
        reply(v1::DeleteCommentResponse {})
    }

    async fn like_comment(
        &self,
        request: Request<v1::LikeCommentRequest>,
    ) -> Reply<v1::LikeCommentResponse> {
        reply(like::like(&self.store, request.caller()?, request.get_ref()).await?)
    }

    async fn pin_comment(
        &self,
        request: Request<v1::PinCommentRequest>,
    ) -> Reply<v1::PinCommentResponse> {
        let comment = pin::pin(&self.store, request.caller()?, request.get_ref()).await?;
        reply(v1::PinCommentResponse { comment: Some(comment) })
    }

    async fn list_comments(
        &self,
        request: Request<v1::ListCommentsRequest>,
    ) -> Reply<Encoded<v1::ListCommentsResponse>> {
        let v1::ListCommentsRequest { game_id, order, stars, .. } = request.get_ref();
        let comments = GameComments {
            game: fields::game_id(game_id)?,
            stars: fields::stars(*stars)?,
            hot: field::choice::<CommentOrder>("order", *order)? != CommentOrder::New,
        };
        let page = list(&self.by_game, comments, &request).await?;
        page.owner().ok_or_else(|| Error::from(Refusal::GameNotFound))?;
        reply(page.encode())
    }

    async fn list_replies(
        &self,
        request: Request<v1::ListRepliesRequest>,
    ) -> Reply<Encoded<v1::ListRepliesResponse>> {
        let game = fields::game_id(&request.get_ref().game_id)?;
        let top = fields::comment_id(request.get_ref().comment_id)?;
        let page = list(&self.by_thread, Replies { game: game.clone(), top }, &request).await?;
        get::check(&self.store, &game, page.owner()).await?;
        reply(page.encode())
    }

    async fn list_user_comments(
        &self,
        request: Request<v1::ListUserCommentsRequest>,
    ) -> Reply<Encoded<v1::ListUserCommentsResponse>> {
        let user = match field::parse_if_set("user", &request.get_ref().user)? {
            Some(user) => user,
            None => request.caller()?.user.clone(),
        };
        let Some(game) = field::parse_if_set("game_id", &request.get_ref().game_id)? else {
            return reply(list(&self.by_user, UserComments(user), &request).await?.encode());
        };
        let page = list(&self.by_user_and_game, UserGameComments { user, game }, &request).await?;
        page.owner().ok_or_else(|| Error::from(Refusal::GameNotFound))?;
        reply(page.encode())
    }
}
