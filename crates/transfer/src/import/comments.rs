use plaudit_api::v1::{self, ErrorReason};
use plaudit_comments::{Author, BaseLikes, Draft};
use plaudit_games::Upsert;
use plaudit_keys::UserId;
use plaudit_server::Error;
use plaudit_store::Store;
use serde::{Deserialize, Serialize};

use super::{
    Options,
    cell::Row,
    columns::Fields,
    origin::{Origin, Origins},
    run::{Item, Refusal},
};

#[derive(Serialize, Deserialize)]
pub(super) struct Comment {
    origin: Origin,
    parent: Option<u128>,
    game_id: String,
    author: UserId,
    author_title: String,
    text: String,
    stars: Option<i32>,
    like_count: u32,
    create_time: Option<i64>,
}

impl Comment {
    fn request(&self, parent_id: i64) -> v1::PostCommentRequest {
        let (game_id, text) = (self.game_id.clone(), self.text.clone());
        v1::PostCommentRequest {
            game_id,
            text,
            stars: self.stars,
            parent_id,
            request_id: String::new(),
        }
    }

    fn author(&self) -> Author<'_> {
        Author { user: &self.author, title: &self.author_title, title_weight: 0 }
    }

    async fn post(&self, store: &Store, parent_id: i64) -> Result<i64, Error> {
        let history =
            self.origin.history(self.create_time, BaseLikes { base_likes: self.like_count });
        Draft::parse(self.author(), &self.request(parent_id))?.import(store, history).await
    }
}

impl Item for Comment {
    const FIELDS: &'static Fields = &Fields {
        names: &[
            &["id", "comment_id"],
            &["game_id"],
            &["parent_id"],
            &["author"],
            &["author_title"],
            &["text"],
            &["stars"],
            &["like_count", "likes"],
            &["create_time"],
        ],
        required: &[&["game_id"], &["text"]],
    };
    const TABLE: Option<&'static str> = Some("comments");

    fn parse(row: &Row, options: &Options, origins: &mut Origins) -> Result<Self, Refusal> {
        let create_time = row.create_time(options.time_format.as_deref())?;
        let (game_id, text) =
            (row.name("game_id")?.unwrap_or_default().to_owned(), row.text("text"));
        let (stars, likes) = (row.stars()?, row.number::<i32>("like_count")?.unwrap_or(0));
        let origin =
            origins.of(row, &game_id, create_time, &[&text, &stars.unwrap_or(0).to_string()]);
        let comment = Self {
            origin,
            parent: row.id("parent_id").filter(|id| *id != "0").map(|id| origins.key(&game_id, id)),
            author: origin.author(row)?,
            author_title: row.word("author_title").unwrap_or_default().to_owned(),
            like_count: likes.try_into().unwrap_or(0),
            game_id,
            text,
            stars,
            create_time,
        };
        Draft::parse(comment.author(), &comment.request(comment.parent.is_some().into()))?;
        Ok(comment)
    }

    fn origin(&self) -> Option<Origin> {
        Some(self.origin)
    }

    fn subject(&self) -> &str {
        &self.game_id
    }

    fn parent(&self) -> Option<u128> {
        self.parent
    }

    async fn write(
        &self,
        store: &Store,
        _: &Options,
        parent_id: i64,
    ) -> Result<Option<i64>, Error> {
        match self.post(store, parent_id).await {
            Err(error) if error.reason() == ErrorReason::GameNotFound => {
                let game =
                    v1::UpsertGameRequest { game_id: self.game_id.clone(), ..Default::default() };
                Upsert::parse(&game)?.import(store).await?;
                self.post(store, parent_id).await.map(Some)
            }
            posted => posted.map(Some),
        }
    }
}
