//! The ranked lists of comments. `threads.lua` and `reviews.lua` put each comment in them.

use plaudit_catalog::Game;
use plaudit_keys::{CommentId, GameId, GamePartitions, Name, Partition, Stars, UserId, schema};
use plaudit_store::{List, Row, Size, Source};

use crate::thread::Comment;

const PAGE_SIZE: usize = 10;
const BY_TIME: &str = "micros(create_time)";

/// A game's top-level comments.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct GameComments {
    pub game: GameId,
    pub stars: Option<Stars>,
    /// Hottest first, or else latest first.
    pub hot: bool,
}

impl List for GameComments {
    type Member = Comment;
    type Owner = Game;

    const PAGE_SIZE: usize = PAGE_SIZE;

    fn name(&self) -> Name {
        match (self.stars, self.hot) {
            (None, true) => schema::COMMENTS_HOT.name(&self.game),
            (None, false) => schema::COMMENTS_NEW.name(&self.game),
            (Some(stars), true) => schema::STARRED_HOT.name(&(stars, self.game.clone())),
            (Some(stars), false) => schema::STARRED_NEW.name(&(stars, self.game.clone())),
        }
    }

    fn partitions(&self, games: GamePartitions) -> Vec<Partition> {
        vec![games.of(&self.game)]
    }

    fn source(&self) -> Source {
        let mut scope = vec![self.game.to_string()];
        scope.extend(self.stars.map(|stars| stars.get().to_string()));
        let rows = match self.stars {
            None => "comments WHERE game_id = $2 AND parent_id IS NULL AND NOT deleted",
            Some(_) => "comments WHERE game_id = $2 AND stars = $3::smallint AND NOT deleted",
        };
        Source { rows, rank: if self.hot { "heat" } else { BY_TIME }, id: "id", scope }
    }

    fn owner(&self) -> GameId {
        self.game.clone()
    }

    fn size(&self, game: &Row<Game>) -> i64 {
        game.state.comment_count(self.stars)
    }
}

/// The replies in a thread, oldest first.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Replies {
    pub game: GameId,
    pub top: CommentId,
}

impl List for Replies {
    type Member = Comment;
    type Owner = Comment;

    const PAGE_SIZE: usize = PAGE_SIZE;

    fn name(&self) -> Name {
        schema::REPLIES.name(&self.top)
    }

    fn partitions(&self, games: GamePartitions) -> Vec<Partition> {
        vec![games.of(&self.game)]
    }

    fn source(&self) -> Source {
        let rows = "comments WHERE parent_id = $2::bigint AND NOT deleted";
        Source {
            rows,
            rank: "-micros(create_time)",
            id: "id",
            scope: vec![self.top.get().to_string()],
        }
    }

    fn owner(&self) -> CommentId {
        self.top
    }

    fn size(&self, top: &Row<Comment>) -> i64 {
        top.state.reply_count
    }
}

/// A user's top-level comments, on one game or on all, latest first.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct UserComments {
    pub user: UserId,
    pub game: Option<GameId>,
}

impl List for UserComments {
    type Member = Comment;
    type Owner = Size;

    const PAGE_SIZE: usize = PAGE_SIZE;

    fn name(&self) -> Name {
        match &self.game {
            None => schema::USER_COMMENTS.name(&self.user),
            Some(game) => schema::USER_GAME_COMMENTS.name(&(self.user.clone(), game.clone())),
        }
    }

    fn partitions(&self, games: GamePartitions) -> Vec<Partition> {
        self.game.as_ref().map_or_else(|| games.iter().collect(), |game| vec![games.of(game)])
    }

    fn source(&self) -> Source {
        let mut scope = vec![self.user.to_string()];
        scope.extend(self.game.as_ref().map(GameId::to_string));
        let rows = match self.game {
            None => {
                "comments WHERE author = $2 AND partition = $1 AND parent_id IS NULL AND NOT deleted"
            }
            Some(_) => {
                "comments WHERE author = $2 AND game_id = $3 AND parent_id IS NULL AND NOT deleted"
            }
        };
        Source { rows, rank: BY_TIME, id: "id", scope }
    }

    fn owner(&self) -> Name {
        self.name()
    }

    fn size(&self, owner: &Row<Size>) -> i64 {
        owner.size()
    }
}
