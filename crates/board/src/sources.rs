//! The lists of articles and of groups, as Postgres has them.

use plaudit_keys::{Family, schema};
use plaudit_store::Source;

const TIME: &str = "micros(create_time)";

pub(crate) const ALL: &[Source] = &[
    site(&schema::SITE_SCORE.family, "score"),
    site(&schema::SITE_NEW.family, TIME),
    site(&schema::SITE_TOP.family, "votes"),
    author(&schema::AUTHOR_SCORE.family, "score"),
    author(&schema::AUTHOR_NEW.family, TIME),
    author(&schema::AUTHOR_TOP.family, "votes"),
    group(&schema::GROUP_SCORE.family, "score"),
    group(&schema::GROUP_NEW.family, TIME),
    group(&schema::GROUP_TOP.family, "votes"),
    Source {
        rows: "groups WHERE true",
        id: "name",
        ..site(&schema::GROUPS.family, "article_count")
    },
];

const fn site(family: &'static Family, rank: &'static str) -> Source {
    let rows = "articles WHERE NOT deleted";
    Source { family, rows, partition: "-1", scope: &[], strands: None, rank, id: "id" }
}

const fn author(family: &'static Family, rank: &'static str) -> Source {
    Source { scope: &["author"], ..site(family, rank) }
}

const fn group(family: &'static Family, rank: &'static str) -> Source {
    Source {
        rows: "article_groups WHERE true",
        scope: &["group_name"],
        id: "article_id",
        ..site(family, rank)
    }
}
