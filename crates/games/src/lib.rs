//! `GameService` and `ShelfService`: games, their charts and users' shelves. It touches only the
//! game partitions.

mod lists;
mod profile;
mod shelve;
mod upsert;
mod view;

use std::sync::Arc;

use plaudit_api::{
    Encoded,
    v1::{
        self,
        game_service_server::{GameService, GameServiceServer},
        shelf_service_server::{ShelfService, ShelfServiceServer},
    },
};
use plaudit_catalog::{Game, Shelf, get_game, get_games};
use plaudit_server::{Identified, Listed, Reply, Role, Services, add_service, field, list, reply};
use plaudit_store::{Pages, Store};
use tonic::Request;

use crate::lists::GameList;

pub use upsert::Upsert;

/// Adds both services.
pub fn register(services: &mut Services, store: Store) {
    let games = Arc::new(Games { lists: Pages::new(store.clone(), Game::encode), store });
    add_service!(services, GameServiceServer::from_arc(games.clone()));
    add_service!(services, ShelfServiceServer::from_arc(games));
}

struct Games {
    store: Store,
    lists: Pages<GameList>,
}

#[tonic::async_trait]
impl GameService for Games {
    async fn upsert_game(
        &self,
        request: Request<v1::UpsertGameRequest>,
    ) -> Reply<v1::UpsertGameResponse> {
        let admin = request.caller()?.require(Role::Admin, "changing a game")?;
        let game = Upsert::parse(request.get_ref())?.apply(&self.store, &admin.user).await?;
        reply(v1::UpsertGameResponse { game: Some(game) })
    }

    async fn get_game(&self, request: Request<v1::GetGameRequest>) -> Reply<v1::GetGameResponse> {
        let id = field::parse("game_id", &request.get_ref().game_id)?;
        let game = get_game(&self.store, request.viewer(), &id).await?;
        reply(v1::GetGameResponse { game: Some(Game::message(&game)) })
    }

    async fn batch_get_games(
        &self,
        request: Request<v1::BatchGetGamesRequest>,
    ) -> Reply<v1::BatchGetGamesResponse> {
        let games = get_games(&self.store, request.viewer(), &request.get_ref().game_ids).await?;
        reply(v1::BatchGetGamesResponse { games: games.iter().map(Game::message).collect() })
    }

    async fn record_view(
        &self,
        request: Request<v1::RecordViewRequest>,
    ) -> Reply<v1::RecordViewResponse> {
        let popularity = view::record(&self.store, request.caller()?, request.get_ref()).await?;
        reply(v1::RecordViewResponse { popularity })
    }

    async fn list_games(
        &self,
        request: Request<v1::ListGamesRequest>,
    ) -> Reply<Encoded<v1::ListGamesResponse>> {
        let chart = GameList::chart(field::choice("order", request.get_ref().order)?);
        reply(list(&self.lists, chart, &request).await?.encode())
    }
}

#[tonic::async_trait]
impl ShelfService for Games {
    async fn set_shelf(
        &self,
        request: Request<v1::SetShelfRequest>,
    ) -> Reply<v1::SetShelfResponse> {
        let game = shelve::shelve(&self.store, request.caller()?, request.get_ref()).await?;
        reply(v1::SetShelfResponse { game: Some(game) })
    }

    async fn list_shelf(
        &self,
        request: Request<v1::ListShelfRequest>,
    ) -> Reply<Encoded<v1::ListShelfResponse>> {
        let user = request.caller()?.self_or_admin(&request.get_ref().user)?;
        let shelf = GameList::Shelf(user, Shelf::parse(request.get_ref().shelf)?);
        reply(list(&self.lists, shelf, &request).await?.encode())
    }

    async fn get_profile(
        &self,
        request: Request<v1::GetProfileRequest>,
    ) -> Reply<v1::GetProfileResponse> {
        let user = request.caller()?.self_or_admin(&request.get_ref().user)?;
        reply(profile::profile(&self.store, user).await?)
    }
}
