//! The ranked lists of articles.

use plaudit_api::v1::ArticleOrder;
use plaudit_board::{Article, Group, PARTITION};
use plaudit_keys::{GamePartitions, GroupName, Name, Partition, UserId, schema};
use plaudit_server::{Error, field};
use plaudit_store::{List, Row};

/// Which articles, in which order.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Ranking(Scope, Order);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Scope {
    Site,
    Author(UserId),
    Group(GroupName),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Order {
    Score,
    New,
    Top,
}

impl Ranking {
    pub fn parse(group: &str, author: &str, order: ArticleOrder) -> Result<Self, Error> {
        let order = match order {
            ArticleOrder::Unspecified | ArticleOrder::Score => Order::Score,
            ArticleOrder::New => Order::New,
            ArticleOrder::Top => Order::Top,
        };
        match (field::parse_if_set("group", group)?, field::parse_if_set("author", author)?) {
            (None, None) => Ok(Self(Scope::Site, order)),
            (None, Some(author)) => Ok(Self(Scope::Author(author), order)),
            (Some(group), None) => Ok(Self(Scope::Group(group), order)),
            (Some(_), Some(_)) => {
                Err(Error::invalid("author", "must be empty when there is a group"))
            }
        }
    }
}

impl List for Ranking {
    type Member = Article;
    type Owner = Group;

    const PAGE_SIZE: usize = 25;

    fn name(&self) -> Name {
        match (&self.0, self.1) {
            (Scope::Site, Order::Score) => schema::SITE_SCORE.name(&()),
            (Scope::Site, Order::New) => schema::SITE_NEW.name(&()),
            (Scope::Site, Order::Top) => schema::SITE_TOP.name(&()),
            (Scope::Author(author), Order::Score) => schema::AUTHOR_SCORE.name(author),
            (Scope::Author(author), Order::New) => schema::AUTHOR_NEW.name(author),
            (Scope::Author(author), Order::Top) => schema::AUTHOR_TOP.name(author),
            (Scope::Group(group), Order::Score) => schema::GROUP_SCORE.name(group),
            (Scope::Group(group), Order::New) => schema::GROUP_NEW.name(group),
            (Scope::Group(group), Order::Top) => schema::GROUP_TOP.name(group),
        }
    }

    fn partitions(&self, _: GamePartitions) -> Vec<Partition> {
        vec![PARTITION]
    }

    fn owner(&self) -> Option<GroupName> {
        match &self.0 {
            Scope::Group(group) => Some(group.clone()),
            Scope::Site | Scope::Author(_) => None,
        }
    }

    fn size(&self, group: &Row<Group>) -> i64 {
        group.state.article_count
    }
}
