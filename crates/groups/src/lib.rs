//! `GroupService` and `RankingService`: which groups an article is in, and every ranked list of
//! articles. It touches only the articles' partition.

mod directory;
mod rankings;
mod regroup;

use plaudit_api::{
    Encoded,
    v1::{
        self,
        group_service_server::{GroupService, GroupServiceServer},
        ranking_service_server::{RankingService, RankingServiceServer},
    },
};
use plaudit_board::{Article, Group};
use plaudit_server::{
    Identified, Listed, Reply, Services, Updates, Watches, add_service, field, list, reply,
};
use plaudit_store::{Pages, Store};
use tokio_util::sync::CancellationToken;
use tonic::Request;

use crate::{directory::Directory, rankings::Ranking};

/// Adds both services. Their streams end once `stopping` is cancelled.
pub fn register(services: &mut Services, store: Store, stopping: CancellationToken) {
    let rankings = RankingHandler {
        rankings: Pages::new(store.clone(), Article::encode),
        watches: Watches::new(stopping),
    };
    add_service!(services, RankingServiceServer::new(rankings));
    let groups = GroupHandler { directory: Pages::new(store.clone(), Group::encode), store };
    add_service!(services, GroupServiceServer::new(groups));
}

struct GroupHandler {
    store: Store,
    directory: Pages<Directory>,
}

#[tonic::async_trait]
impl GroupService for GroupHandler {
    async fn update_article_groups(
        &self,
        request: Request<v1::UpdateArticleGroupsRequest>,
    ) -> Reply<v1::UpdateArticleGroupsResponse> {
        let groups = regroup::regroup(&self.store, request.caller()?, request.get_ref()).await?;
        reply(v1::UpdateArticleGroupsResponse { groups })
    }

    async fn list_groups(
        &self,
        request: Request<v1::ListGroupsRequest>,
    ) -> Reply<Encoded<v1::ListGroupsResponse>> {
        reply(list(&self.directory, Directory, &request).await?.encode())
    }
}

struct RankingHandler {
    rankings: Pages<Ranking>,
    watches: Watches<Ranking, v1::WatchRankingResponse>,
}

#[tonic::async_trait]
impl RankingService for RankingHandler {
    type WatchRankingStream = Updates<v1::WatchRankingResponse>;

    async fn list_articles(
        &self,
        request: Request<v1::ListArticlesRequest>,
    ) -> Reply<Encoded<v1::ListArticlesResponse>> {
        let v1::ListArticlesRequest { group, author, order, .. } = request.get_ref();
        let ranking = Ranking::parse(group, author, field::choice("order", *order)?)?;
        reply(list(&self.rankings, ranking, &request).await?.encode())
    }

    async fn watch_ranking(
        &self,
        request: Request<v1::WatchRankingRequest>,
    ) -> Reply<Self::WatchRankingStream> {
        let v1::WatchRankingRequest { group, order } = request.get_ref();
        let ranking = Ranking::parse(group, "", field::choice("order", *order)?)?;
        let rankings = self.rankings.clone();
        let first_page = move |ranking| {
            let rankings = rankings.clone();
            async move {
                let request = Request::new(v1::ListArticlesRequest::default());
                Ok(list(&rankings, ranking, &request).await?.encode())
            }
        };
        reply(self.watches.watch(ranking, first_page).await?)
    }
}
