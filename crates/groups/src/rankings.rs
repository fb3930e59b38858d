//! The ranked lists of articles.

use plaudit_api::{
    Encoded,
    v1::{self, ArticleOrder},
};
use plaudit_board::{Article, Group, PARTITION};
use plaudit_keys::{GamePartitions, GroupName, Name, Partition, UserId, schema};
use plaudit_server::{Error, Listed, field, list};
use plaudit_store::{List, Pages, Row, Size, Store};
use tonic::Request;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Order {
    Score,
    New,
    Top,
}

impl Order {
    fn pick<T>(self, score: T, new: T, top: T) -> T {
        match self {
            Self::Score => score,
            Self::New => new,
            Self::Top => top,
        }
    }
}

/// Which articles, in which order.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Ranking {
    Site(SiteRanking),
    Group(GroupRanking),
}

/// The whole site's articles, or one author's.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct SiteRanking(Option<UserId>, Order);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct GroupRanking(GroupName, Order);

impl Ranking {
    pub fn parse(group: &str, author: &str, order: ArticleOrder) -> Result<Self, Error> {
        let order = match order {
            ArticleOrder::Unspecified | ArticleOrder::Score => Order::Score,
            ArticleOrder::New => Order::New,
            ArticleOrder::Top => Order::Top,
        };
        match (field::parse_if_set("group", group)?, field::parse_if_set("author", author)?) {
            (None, author) => Ok(Self::Site(SiteRanking(author, order))),
            (Some(group), None) => Ok(Self::Group(GroupRanking(group, order))),
            (Some(_), Some(_)) => {
                Err(Error::invalid("author", "must be empty when there is a group"))
            }
        }
    }
}

#[derive(Clone)]
pub(crate) struct Rankings {
    site: Pages<SiteRanking>,
    groups: Pages<GroupRanking>,
}

impl Rankings {
    pub fn new(store: &Store) -> Self {
        Self {
            site: Pages::new(store.clone(), Article::encode),
            groups: Pages::new(store.clone(), Article::encode),
        }
    }

    pub async fn read<M>(
        &self,
        ranking: Ranking,
        request: &Request<v1::ListArticlesRequest>,
    ) -> Result<Encoded<M>, Error> {
        Ok(match ranking {
            Ranking::Site(ranking) => list(&self.site, ranking, request).await?.encode(),
            Ranking::Group(ranking) => list(&self.groups, ranking, request).await?.encode(),
        })
    }
}

impl List for SiteRanking {
    type Member = Article;
    type Owner = Size;

    const PAGE_SIZE: usize = 25;

    fn name(&self) -> Name {
        match self {
            Self(None, order) => {
                order.pick(schema::SITE_SCORE, schema::SITE_NEW, schema::SITE_TOP).name(&())
            }
            Self(Some(author), order) => order
                .pick(schema::AUTHOR_SCORE, schema::AUTHOR_NEW, schema::AUTHOR_TOP)
                .name(author),
        }
    }

    fn partitions(&self, _: GamePartitions) -> Vec<Partition> {
        vec![PARTITION]
    }

    /// The three orders have the same members, and only one of them is counted.
    fn owner(&self) -> Name {
        Self(self.0.clone(), Order::New).name()
    }

    fn size(&self, owner: &Row<Size>) -> i64 {
        owner.size()
    }
}

impl List for GroupRanking {
    type Member = Article;
    type Owner = Group;

    const PAGE_SIZE: usize = 25;

    fn name(&self) -> Name {
        self.1.pick(schema::GROUP_SCORE, schema::GROUP_NEW, schema::GROUP_TOP).name(&self.0)
    }

    fn partitions(&self, _: GamePartitions) -> Vec<Partition> {
        vec![PARTITION]
    }

    fn owner(&self) -> GroupName {
        self.0.clone()
    }

    fn size(&self, group: &Row<Group>) -> i64 {
        group.state.article_count
    }
}
