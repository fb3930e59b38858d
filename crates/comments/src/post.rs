use plaudit_api::v1;
use plaudit_keys::{CommentId, GameId, Stars, UserId};
use plaudit_server::{Error, Listed, field};
use plaudit_store::{Created, History, Quota, Store, WriteScript};
use serde::Serialize;

use crate::{LUA, fields, get::get, refusal::Refusal, thread::Comment};

const SOURCE: &str = include_str!("post.lua");

static POST: WriteScript<Created<Comment>, Refusal> = WriteScript::new(SOURCE, LUA);
static IMPORT: WriteScript<i64, Refusal> = WriteScript::new(SOURCE, LUA);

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
    history: Option<History<u32>>,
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
        let partition = store.partition_of(&self.game_id);
        self.quota = match quota {
            Some(quota) if home != partition => store.spend(home, self.user, quota).await?,
            quota => quota,
        };
        let row = match store.write(&POST, partition, &self).await?? {
            Created::New(row) => row,
            Created::Repeated(id) => get(store, Some(self.user), &self.game_id, id).await?,
        };
        Ok(Comment::message(&row))
    }

    /// Posts it as of its own time, with the likes in `history`, and returns its ID.
    pub async fn import(self, store: &Store, history: History<u32>) -> Result<i64, Error> {
        let partition = store.partition_of(&self.game_id);
        Ok(store.write(&IMPORT, partition, &Self { history: Some(history), ..self }).await??)
    }
}
