//! The lists of articles and of groups, as Postgres has them.

use plaudit_keys::{Family, schema};
use plaudit_store::{Rank, Source};

const SCORE: Rank = Rank::Number("score");
const TIME: Rank = Rank::Time("create_time");
const VOTES: Rank = Rank::Number("votes");

pub(crate) const ALL: &[Source] = &[
    site(&schema::SITE_SCORE.family, SCORE),
    site(&schema::SITE_NEW.family, TIME),
    site(&schema::SITE_TOP.family, VOTES),
    author(&schema::AUTHOR_SCORE.family, SCORE),
    author(&schema::AUTHOR_NEW.family, TIME),
    author(&schema::AUTHOR_TOP.family, VOTES),
    group(&schema::GROUP_SCORE.family, SCORE),
    group(&schema::GROUP_NEW.family, TIME),
    group(&schema::GROUP_TOP.family, VOTES),
    Source {
        rows: "groups WHERE true",
        id: "name",
        ..site(&schema::GROUPS.family, Rank::Number("article_count"))
    },
];

const fn site(family: &'static Family, rank: Rank) -> Source {
    let rows = "articles WHERE NOT deleted";
    Source { family, rows, partition: "-1", scope: &[], strands: None, rank, id: "id" }
}

const fn author(family: &'static Family, rank: Rank) -> Source {
    Source { scope: &["author"], ..site(family, rank) }
}

const fn group(family: &'static Family, rank: Rank) -> Source {
    Source {
        rows: "article_groups WHERE true",
        scope: &["group_name"],
        id: "article_id",
        ..site(family, rank)
    }
}
