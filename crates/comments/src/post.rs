use plaudit_api::v1;
use plaudit_keys::{CommentId, GameId, Stars, UserId};
use plaudit_server::{Error, Listed, field};
use plaudit_store::{Created, Quota, Row, Store, WriteScript};
use serde::Serialize;

use crate::{LUA, fields, get::get, refusal::Refusal, thread::Comment};

static POST: WriteScript<Created<Comment>, Refusal> =
    WriteScript::new(include_str!("post.lua"), LUA);

/// Who writes a comment.
#[derive(Clone, Copy)]
pub struct Author<'a> {
    /// Their ID.
    pub user: &'a UserId,
    /// Their badge; may be empty.
    pub title: &'a str,
    /// What the badge adds to the comment's heat.
    pub title_weight: u16,
}

/// A valid comment that is yet to be posted or imported.
#[derive(Serialize)]
pub struct Draft<'a> {
    game_id: GameId,
    user: &'a UserId,
    author_title: &'a str,
    title_weight: u16,
    text: &'a str,
    stars: Option<Stars>,
    parent_id: Option<CommentId>,
    request_id: &'a str,
    quota: Option<Quota>,
    history: Option<History>,
}

/// What an imported comment brings with it.
#[derive(Serialize)]
pub struct History {
    /// Microseconds since 1970; `None` for now.
    pub create_time: Option<i64>,
    /// Likes by nobody in particular.
    pub like_count: u32,
    /// Tells a later import that this row is here, in 32 hexadecimal digits.
    pub import_key: String,
    /// Tells it whether the row still says the same.
    pub import_digest: u32,
}

impl<'a> Draft<'a> {
    /// Checks all that can be checked without the stores.
    pub fn parse(author: Author<'a>, request: &'a v1::PostCommentRequest) -> Result<Self, Error> {
        let parent_id =
            (request.parent_id != 0).then(|| field::number("parent_id", request.parent_id));
        let draft = Self {
            game_id: fields::game_id(&request.game_id)?,
            user: author.user,
            author_title: field::any_text("author_title", author.title, field::MAX_BADGE)?,
            title_weight: author.title_weight,
            text: fields::text(&request.text)?,
            stars: fields::stars(request.stars)?,
            parent_id: parent_id.transpose()?,
            request_id: field::request_id(&request.request_id)?,
            quota: None,
            history: None,
        };
        if draft.parent_id.is_some() && draft.stars.is_some() {
            return Err(Refusal::StarsOnReply.into());
        }
        Ok(draft)
    }

    pub(crate) async fn post(
        mut self,
        store: &Store,
        quota: Option<Quota>,
    ) -> Result<v1::Comment, Error> {
        // One quota covers all games, so it is kept in one partition, which may not be this game's.
        let home = store.game_partitions().of_user(self.user);
        self.quota = match quota {
            Some(quota) if home != store.partition_of(&self.game_id) => {
                store.spend(home, self.user, quota).await?
            }
            quota => quota,
        };
        Ok(Comment::message(&self.write(store).await?))
    }

    /// Posts it as of its own time, and returns its ID.
    pub async fn import(self, store: &Store, history: History) -> Result<i64, Error> {
        Ok(Self { history: Some(history), ..self }.write(store).await?.id.get())
    }

    async fn write(&self, store: &Store) -> Result<Row<Comment>, Error> {
        match store.write(&POST, store.partition_of(&self.game_id), self).await?? {
            Created::New(row) => Ok(row),
            Created::Repeated(id) => get(store, Some(self.user), &self.game_id, id).await,
        }
    }
}
