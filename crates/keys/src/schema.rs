//! Every family of keys. A family's [`Shape`] gives its layout and lifetime.

use crate::{ArticleId, CommentId, Family, GameId, GroupName, Keyed, Period, Shape, Stars, UserId};

macro_rules! families {
    ($($(#[$doc:meta])* $constant:ident: $id:ty = $name:literal, $shape:expr;)*) => {
        $($(#[$doc])* pub const $constant: Keyed<$id> = Keyed::new($name, $shape);)*

        /// Every family.
        pub const ALL: &[&Family] = &[$(&$constant.family),*];
    };
}

const fn list(members: &'static Family) -> Shape {
    Shape::List { members, counted: false }
}

const fn counted(members: &'static Family) -> Shape {
    Shape::List { members, counted: true }
}

families! {
    // In every partition, owned by `store`.

    /// A hash of the partition's epoch, journal positions and ID lease. Permanent.
    HEAD: () = "head", Shape::Bookkeeping;
    /// A stream of the changes that Postgres lacks. A flush trims it.
    JOURNAL: () = "journal", Shape::Bookkeeping;
    /// A hash from each key with unflushed changes to the first position at which a flush may
    /// release it.
    PINS: () = "pins", Shape::Bookkeeping;
    /// For a generation, a hash from each record that was imported in it, and has no key yet, to the
    /// fields that would create one. The flush that seals the generation drops it.
    PARKED: () = "parked", Shape::Bookkeeping;
    /// For a generation and a [`Family::log_of`], a list of what each batch of writes moved in the
    /// ranked lists that share that log. The flush that seals the generation drops it.
    LOG: () = "log", Shape::Bookkeeping;
    /// A bit for each log, set once a list has read it. Permanent, and on the primary only.
    READ_LOGS: () = "read_logs", Shape::Bookkeeping;
    /// The processes that wait to write, in order. Lives for 50 ms, and on the primary only.
    TURNS: () = "turns", Shape::Bookkeeping;
    /// A stream of the keys that the last 1,000 writes changed. The end of a flush drops it.
    RECENT: () = "recent", Shape::Bookkeeping;
    /// A set of the keys whose changes Postgres refused. Each flush rewrites it.
    HELD: () = "held", Shape::Bookkeeping;
    /// A hash from each list's name to the ranks in it of the rows that Postgres refused.
    HELD_RANKS: () = "held_ranks", Shape::Bookkeeping;
    /// The number that a user's call with a request ID produced. Lives for an hour.
    REQUEST: (UserId, String) = "request", Shape::Bookkeeping;
    /// The time at which a user's quota of one kind is whole again. Lives until then.
    QUOTA: (UserId, String) = "quota", Shape::Bookkeeping;
    /// Exists while a user is being erased, and for ten minutes if that is interrupted.
    BLOCKED: UserId = "blocked", Shape::Bookkeeping;

    // In the articles' partition, owned by `board`.

    /// An article without its text.
    ARTICLE: ArticleId = "article", Shape::Record;
    /// An article's text, apart so that votes and lists never move it.
    ARTICLE_TEXT: ArticleId = "article_text", Shape::Record;
    /// Each voter's 1 or -1.
    VOTES: ArticleId = "votes", Shape::Marks;
    /// The articles whose voting closes in one period, each under its link's hash in place of a user.
    LINKS: Period = "links", Shape::Marks;
    /// A group's number of articles.
    GROUP: GroupName = "group", Shape::Record;
    /// Groups by number of articles.
    GROUPS: () = "groups", counted(&GROUP.family);
    /// All articles by score.
    SITE_SCORE: () = "site_score", counted(&ARTICLE.family);
    /// All articles by time.
    SITE_NEW: () = "site_new", counted(&ARTICLE.family);
    /// All articles by votes.
    SITE_TOP: () = "site_top", counted(&ARTICLE.family);
    /// A group's articles by score.
    GROUP_SCORE: GroupName = "group_score", list(&ARTICLE.family);
    /// A group's articles by time.
    GROUP_NEW: GroupName = "group_new", list(&ARTICLE.family);
    /// A group's articles by votes.
    GROUP_TOP: GroupName = "group_top", list(&ARTICLE.family);
    /// An author's articles by score.
    AUTHOR_SCORE: UserId = "author_score", counted(&ARTICLE.family);
    /// An author's articles by time.
    AUTHOR_NEW: UserId = "author_new", counted(&ARTICLE.family);
    /// An author's articles by votes.
    AUTHOR_TOP: UserId = "author_top", counted(&ARTICLE.family);

    // In each game partition, owned by `catalog`.

    /// A game with its counters and rating.
    GAME: GameId = "game", Shape::Record;
    /// Each user's rating of a game, and when it went on their shelves.
    PLAYERS: GameId = "players", Shape::Marks;
    /// Games by `recommend_weight`.
    RECOMMENDED: () = "recommended", counted(&GAME.family);
    /// Games by popularity.
    POPULAR: () = "popular", counted(&GAME.family);
    /// Rated games by weighted average.
    TOP_RATED: () = "top_rated", counted(&GAME.family);
    /// The games that a user downloaded, by time.
    DOWNLOADED: UserId = "downloaded", counted(&PLAYERS.family);
    /// The games that a user tried, by time.
    TRIED: UserId = "tried", counted(&PLAYERS.family);
    /// The games that a user liked, by time.
    LIKED: UserId = "liked", counted(&PLAYERS.family);
    /// The games that a user reviewed, by time.
    REVIEWED: UserId = "reviewed", counted(&PLAYERS.family);

    // In each game partition, owned by `comments`.

    /// A comment or a reply.
    COMMENT: CommentId = "comment", Shape::Record;
    /// `true` for each user who likes a comment.
    LIKES: CommentId = "likes", Shape::Marks;
    /// How many live replies each other user has in a thread.
    REPLIERS: CommentId = "repliers", Shape::Marks;
    /// A thread's replies, oldest first.
    REPLIES: CommentId = "replies", list(&COMMENT.family);
    /// A game's comments by heat.
    COMMENTS_HOT: GameId = "comments_hot", list(&COMMENT.family);
    /// A game's comments by time.
    COMMENTS_NEW: GameId = "comments_new", list(&COMMENT.family);
    /// A game's comments with so many stars, by heat.
    STARRED_HOT: (Stars, GameId) = "starred_hot", list(&COMMENT.family);
    /// A game's comments with so many stars, by time.
    STARRED_NEW: (Stars, GameId) = "starred_new", list(&COMMENT.family);
    /// A user's comments by time.
    USER_COMMENTS: UserId = "user_comments", counted(&COMMENT.family);
    /// A user's comments on one game, by time.
    USER_GAME_COMMENTS: (UserId, GameId) = "user_game_comments", list(&COMMENT.family);
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::Partition;

    #[test]
    fn family_names_are_distinct_words() {
        let names: HashSet<_> = ALL.iter().map(|family| family.name).collect();
        assert_eq!(names.len(), ALL.len());
        assert!(names.iter().all(|name| name.chars().all(|c| c.is_ascii_lowercase() || c == '_')));
    }

    #[test]
    fn a_list_keeps_its_log_across_releases() {
        let logs = [
            USER_COMMENTS.family.log_of("ada"),
            USER_GAME_COMMENTS.family.log_of("3:ada730"),
            COMMENTS_HOT.family.log_of("730"),
            STARRED_HOT.family.log_of("5730"),
            SITE_SCORE.family.log_of(""),
        ];
        assert_eq!(logs, [47, 47, 352, 352, 651]);
    }

    #[test]
    fn keys_are_spelled_as_stored_data_has_them() {
        let (ada, game): (UserId, GameId) = ("ada".parse().unwrap(), "730".parse().unwrap());
        let games = Partition::Games(7);
        assert_eq!(HEAD.name(&()).key(games), "{plaudit:g7}:head:");
        assert_eq!(
            ARTICLE.name(&42.try_into().unwrap()).key(Partition::Articles),
            "{plaudit:a}:article:0000000000000042"
        );
        assert_eq!(
            STARRED_HOT.name(&(5.try_into().unwrap(), game.clone())).key(games),
            "{plaudit:g7}:starred_hot:5730"
        );
        assert_eq!(
            USER_GAME_COMMENTS.name(&(ada, game)).key(games),
            "{plaudit:g7}:user_game_comments:3:ada730"
        );
    }
}
