use plaudit_api::v1;
use plaudit_catalog::{Game, Player};
use plaudit_keys::{CommentId, GameId, Stars, UserId};
use plaudit_server::{Error, Listed, field};
use plaudit_store::{Created, History, Origin, Quota, RequestId, Row, Store, Transaction};

use crate::{
    fields,
    get::get,
    refusal::Refusal,
    review,
    thread::{BaseLikes, Comment, Words},
};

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
pub struct Draft {
    game_id: GameId,
    user: UserId,
    author_title: String,
    title_weight: u16,
    text: String,
    stars: Option<Stars>,
    parent_id: Option<CommentId>,
    request: RequestId,
}

impl Draft {
    /// Checks all that can be checked without the stores.
    pub fn parse(author: Author, request: &v1::PostCommentRequest) -> Result<Self, Error> {
        let parent_id =
            (request.parent_id != 0).then(|| field::number("parent_id", request.parent_id));
        let draft = Self {
            game_id: fields::game_id(&request.game_id)?,
            user: author.user.clone(),
            author_title: field::any_text("author_title", author.title, field::MAX_BADGE)?
                .to_owned(),
            title_weight: author.title_weight,
            text: fields::text(&request.text)?.to_owned(),
            stars: fields::stars(request.stars)?,
            parent_id: parent_id.transpose()?,
            request: RequestId::new(
                "comment",
                &request.game_id,
                author.user,
                field::request_id(&request.request_id)?,
            ),
        };
        if draft.parent_id.is_some() && draft.stars.is_some() {
            return Err(Refusal::StarsOnReply.into());
        }
        Ok(draft)
    }

    pub(crate) async fn post(
        self,
        store: &Store,
        quota: Option<Quota>,
    ) -> Result<v1::Comment, Error> {
        // One quota covers all games, so it is kept in one partition, which may not be this game's.
        let (game_id, user) = (self.game_id.clone(), self.user.clone());
        let (home, partition) =
            (store.game_partitions().of_user(&user), store.partition_of(&game_id));
        let quota = match quota {
            Some(quota) if home != partition => store.spend(home, &user, quota).await?,
            quota => quota,
        };
        let write = store.write(partition, Origin::User(user.clone()), move |tx| {
            if let Some(first) = tx.recall(&self.request) {
                return Ok::<_, Error>(Created::Repeated(first));
            }
            // A game that would refuse it anyway says so before the quota does.
            let game = self.open_game(tx)?;
            tx.spend(&self.user, quota)?;
            let row = self.create(tx, game, None)?;
            tx.remember(&self.request, row.id.get());
            Ok(Created::New(row))
        });
        Ok(Comment::message(&match write.await? {
            Created::New(row) => row,
            Created::Repeated(id) => get(store, Some(&user), &game_id, CommentId::of(id)).await?,
        }))
    }

    /// Posts it as of its own time, with the likes in `history`, and returns its ID.
    pub async fn import(self, store: &Store, history: History<BaseLikes>) -> Result<i64, Error> {
        let (partition, origin) =
            (store.partition_of(&self.game_id), Origin::Import(self.user.clone()));
        let write = store.write(partition, origin, move |tx| {
            let game = self.open_game(tx)?;
            Ok(self.create(tx, game, Some(&history))?.id.get())
        });
        write.await
    }

    fn open_game(&self, tx: &mut Transaction) -> Result<Game, Error> {
        let game = Game::find(tx, &self.game_id)?;
        game.check_unlocked()?;
        Ok(game)
    }

    fn create(
        &self,
        tx: &mut Transaction,
        mut game: Game,
        history: Option<&History<BaseLikes>>,
    ) -> Result<Row<Comment>, Error> {
        let time = history.and_then(|history| history.create_time).unwrap_or(tx.now());
        let imported = history.map(|history| history.imprint.clone());
        let mut state = Comment {
            subject: self.game_id.clone(),
            parent_id: None,
            author: self.user.clone(),
            title_weight: self.title_weight,
            stars: self.stars,
            like_count: imported.as_ref().map_or(0, |it| it.counts.base_likes.into()),
            reply_count: 0,
            replier_count: 0,
            pinned: false,
            heat: 0,
            create_time: time,
            deleted: false,
        };
        let (text, author_title) = (self.text.clone(), self.author_title.clone());
        let mut content =
            Words { text, author_title, update_time: time, imported, ..Words::default() };

        if let Some(parent) = self.parent_id {
            let answered =
                Comment::find(tx, &self.game_id, parent).ok_or(Refusal::ParentNotFound)?;
            let top = answered.top_id().unwrap_or(parent);
            (state.parent_id, content.reply_to) = (Some(top.get()), answered.author.to_string());
            Comment::count_reply(tx, top, &self.user, 1);
        } else {
            let mut player = Player::find(tx, &self.game_id, &self.user);
            review::count(&mut game, &mut player, &state, 1);
            // An imported review may be older than the rating that stands.
            if let Some(stars) = self.stars
                && (history.is_none() || player.rate_time <= Some(time))
            {
                game.rate(&mut player, Some((stars, time)), tx.now());
            }
            player.save(tx, &self.game_id, &self.user, &game);
        }
        let id = CommentId::of(tx.mint());
        tx.create(&id, state.reheated(), Some(&content));
        Ok(Row { id, state, content, mark: None })
    }
}
