//! `RatingService`.

mod rate;

use plaudit_api::{
    Encoded,
    v1::{self, rating_service_server::RatingService},
};
use plaudit_catalog::{get_game, get_games, rating};
use plaudit_keys::GameId;
use plaudit_server::{Identified, Reply, Updates, Watches, reply};
use plaudit_store::Store;
use tokio_util::sync::CancellationToken;
use tonic::Request;

use crate::fields;

pub(crate) struct Ratings {
    store: Store,
    watches: Watches<GameId, v1::WatchRatingResponse>,
}

impl Ratings {
    pub fn new(store: Store, stopping: CancellationToken) -> Self {
        Self { store, watches: Watches::new(stopping) }
    }
}

#[tonic::async_trait]
impl RatingService for Ratings {
    type WatchRatingStream = Updates<v1::WatchRatingResponse>;

    async fn rate_game(
        &self,
        request: Request<v1::RateGameRequest>,
    ) -> Reply<v1::RateGameResponse> {
        let v1::RateGameRequest { game_id, stars } = request.get_ref();
        let rating = rate::rate(&self.store, request.caller()?, game_id, Some(*stars)).await?;
        reply(v1::RateGameResponse { rating: Some(rating) })
    }

    async fn clear_rating(
        &self,
        request: Request<v1::ClearRatingRequest>,
    ) -> Reply<v1::ClearRatingResponse> {
        let rating =
            rate::rate(&self.store, request.caller()?, &request.get_ref().game_id, None).await?;
        reply(v1::ClearRatingResponse { rating: Some(rating) })
    }

    async fn get_rating(
        &self,
        request: Request<v1::GetRatingRequest>,
    ) -> Reply<v1::GetRatingResponse> {
        let game =
            get_game(&self.store, request.viewer(), &fields::game_id(&request.get_ref().game_id)?)
                .await?;
        reply(v1::GetRatingResponse { rating: Some(rating(&game)) })
    }

    async fn batch_get_ratings(
        &self,
        request: Request<v1::BatchGetRatingsRequest>,
    ) -> Reply<v1::BatchGetRatingsResponse> {
        let games = get_games(&self.store, request.viewer(), &request.get_ref().game_ids).await?;
        reply(v1::BatchGetRatingsResponse { ratings: games.iter().map(rating).collect() })
    }

    async fn watch_rating(
        &self,
        request: Request<v1::WatchRatingRequest>,
    ) -> Reply<Self::WatchRatingStream> {
        let store = self.store.clone();
        let read = move |id| {
            let store = store.clone();
            async move {
                let game = get_game(&store, None, &id).await?;
                Ok(Encoded::new(&v1::WatchRatingResponse { rating: Some(rating(&game)) }))
            }
        };
        reply(self.watches.watch(fields::game_id(&request.get_ref().game_id)?, read).await?)
    }
}
