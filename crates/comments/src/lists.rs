//! The ranked lists of comments.

use plaudit_catalog::Game;
use plaudit_keys::{CommentId, GameId, GamePartitions, Name, Partition, Stars, UserId, schema};
use plaudit_store::{List, Row};

use crate::thread::Comment;

const PAGE_SIZE: usize = 10;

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

    fn owner(&self) -> Option<GameId> {
        Some(self.game.clone())
    }

    fn size(&self, game: &Row<Game>) -> i64 {
        let Game { comment_count, starred_comment_counts, .. } = game.state;
        self.stars.map_or(comment_count, |stars| starred_comment_counts[stars.index()])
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

    fn owner(&self) -> Option<CommentId> {
        Some(self.top)
    }

    fn size(&self, top: &Row<Comment>) -> i64 {
        top.state.reply_count
    }
}

/// A user's top-level comments, latest first.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct UserComments(pub UserId);

impl List for UserComments {
    type Member = Comment;
    type Owner = Comment;

    const PAGE_SIZE: usize = PAGE_SIZE;

    fn name(&self) -> Name {
        schema::USER_COMMENTS.name(&self.0)
    }

    fn partitions(&self, games: GamePartitions) -> Vec<Partition> {
        games.iter().collect()
    }
}

/// A user's top-level comments on one game, latest first.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct UserGameComments {
    pub user: UserId,
    pub game: GameId,
}

impl List for UserGameComments {
    type Member = Comment;
    type Owner = Game;

    const PAGE_SIZE: usize = PAGE_SIZE;

    fn name(&self) -> Name {
        schema::USER_GAME_COMMENTS.name(&(self.user.clone(), self.game.clone()))
    }

    fn partitions(&self, games: GamePartitions) -> Vec<Partition> {
        vec![games.of(&self.game)]
    }

    fn owner(&self) -> Option<GameId> {
        Some(self.game.clone())
    }

    fn counted_for(&self) -> Option<&UserId> {
        Some(&self.user)
    }

    fn size(&self, game: &Row<Game>) -> i64 {
        game.mark.as_ref().and_then(|player| player.review_count).unwrap_or_default()
    }
}
