//! `ArticleService`: posting, reading, editing, deleting and voting on articles. It touches only
//! the articles' partition.

mod delete;
mod duplicates;
mod fields;
mod get;
mod link;
mod post;
mod update;
mod vote;

use std::time::Duration;

use plaudit_api::v1::{
    self,
    article_service_server::{ArticleService, ArticleServiceServer},
};
use plaudit_server::{Identified, Reply, Services, add_service, reply};
use plaudit_store::{Quota, Store};
use tonic::Request;

pub use plaudit_board::BaseVotes;
pub use post::Draft;

/// Adds the service. New articles take votes for `vote_window`, and each user may post `quota`.
pub fn register(
    services: &mut Services,
    store: Store,
    vote_window: Duration,
    quota: Option<Quota>,
) {
    add_service!(services, ArticleServiceServer::new(Articles { store, vote_window, quota }));
}

struct Articles {
    store: Store,
    vote_window: Duration,
    quota: Option<Quota>,
}

#[tonic::async_trait]
impl ArticleService for Articles {
    async fn post_article(
        &self,
        request: Request<v1::PostArticleRequest>,
    ) -> Reply<v1::PostArticleResponse> {
        let caller = request.caller()?;
        let draft = Draft::parse(&caller.user, request.get_ref(), self.vote_window)?;
        let article = draft.post(&self.store, caller.quota(self.quota)).await?;
        reply(v1::PostArticleResponse { article: Some(article) })
    }

    async fn get_article(
        &self,
        request: Request<v1::GetArticleRequest>,
    ) -> Reply<v1::GetArticleResponse> {
        let id = fields::article_id(request.get_ref().article_id)?;
        let article = get::get(&self.store, request.viewer(), id).await?;
        reply(v1::GetArticleResponse { article: Some(article) })
    }

    async fn batch_get_articles(
        &self,
        request: Request<v1::BatchGetArticlesRequest>,
    ) -> Reply<v1::BatchGetArticlesResponse> {
        let articles =
            get::get_many(&self.store, request.viewer(), &request.get_ref().article_ids).await?;
        reply(v1::BatchGetArticlesResponse { articles })
    }

    async fn update_article(
        &self,
        request: Request<v1::UpdateArticleRequest>,
    ) -> Reply<v1::UpdateArticleResponse> {
        let article = update::update(&self.store, request.caller()?, request.get_ref()).await?;
        reply(v1::UpdateArticleResponse { article: Some(article) })
    }

    async fn delete_article(
        &self,
        request: Request<v1::DeleteArticleRequest>,
    ) -> Reply<v1::DeleteArticleResponse> {
        delete::delete(&self.store, request.caller()?, request.get_ref()).await?;
        reply(v1::DeleteArticleResponse {})
    }

    async fn vote_article(
        &self,
        request: Request<v1::VoteArticleRequest>,
    ) -> Reply<v1::VoteArticleResponse> {
        reply(vote::vote(&self.store, request.caller()?, request.get_ref()).await?)
    }
}
