use plaudit_api::v1;
use plaudit_keys::{GroupName, Keyed, schema};
use plaudit_server::{Error, Listed, field};
use plaudit_store::{Field::Bigint, Places, Record, Row, Table, Transaction};
use serde::{Deserialize, Serialize};

/// The most groups that an article can be in.
pub const MAX_GROUPS: usize = 20;
/// The most spellings of them that a request may have.
const MAX_SPELLINGS: usize = 100;

/// A group's state. It exists while it has articles.
#[derive(Serialize, Deserialize)]
pub struct Group {
    /// Its live articles.
    pub article_count: i64,
}

impl Group {
    /// Adds `step` to each group's number of articles.
    pub fn count(tx: &mut Transaction, names: &[GroupName], step: i64) {
        for name in names {
            match tx.get::<Self>(name).map_or(0, |group| group.article_count) + step {
                ..=0 => tx.remove::<Self>(name),
                article_count => tx.put(name, &Self { article_count }),
            }
        }
    }
}

impl Record for Group {
    type Id = GroupName;
    type Content = ();
    type Mark = ();

    const KEYS: &'static Keyed<GroupName> = &schema::GROUP;

    fn place(&self, places: &mut Places) {
        places.put(&schema::GROUPS, &(), self.article_count);
    }
}

impl Listed for Group {
    type Message = v1::Group;

    fn message(row: &Row<Self>) -> v1::Group {
        v1::Group { name: row.id.to_string(), article_count: row.state.article_count }
    }
}

/// The distinct groups that a request's field names, in order.
pub fn group_names(field: &'static str, spellings: &[String]) -> Result<Vec<GroupName>, Error> {
    let mut names = Vec::new();
    for spelling in spellings.iter().take(MAX_SPELLINGS) {
        let name = field::parse(field, spelling)?;
        if !names.contains(&name) {
            names.push(name);
        }
    }
    if names.len() > MAX_GROUPS || spellings.len() > MAX_SPELLINGS {
        return Err(Error::invalid(field, format_args!("must name at most {MAX_GROUPS} groups")));
    }
    Ok(names)
}

pub(crate) const GROUPS: Table = Table {
    family: &schema::GROUP.family,
    select: "SELECT name AS id, article_count FROM groups",
    state: &[Bigint("article_count")],
    content: &[],
    save: &[include_str!("save_groups.sql")],
};
