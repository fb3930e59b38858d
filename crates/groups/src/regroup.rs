use plaudit_api::v1;
use plaudit_board::{MAX_GROUPS, PARTITION, Refusal, group_names};
use plaudit_keys::{ArticleId, GroupName, UserId};
use plaudit_server::{Caller, Error, field};
use plaudit_store::{Store, WriteScript};
use serde::Serialize;

static REGROUP: WriteScript<Vec<String>, Refusal> =
    WriteScript::new(include_str!("regroup.lua"), &[plaudit_board::LUA]);

#[derive(Serialize)]
struct Regroup<'a> {
    id: ArticleId,
    user: &'a UserId,
    moderator: bool,
    add: Vec<GroupName>,
    remove: Vec<GroupName>,
    limit: usize,
}

pub(crate) async fn regroup(
    store: &Store,
    caller: &Caller,
    request: &v1::UpdateArticleGroupsRequest,
) -> Result<Vec<String>, Error> {
    let op = Regroup {
        id: field::number("article_id", request.article_id)?,
        user: &caller.user,
        moderator: caller.moderates(),
        add: group_names("add", &request.add)?,
        remove: group_names("remove", &request.remove)?,
        limit: MAX_GROUPS,
    };
    if let Some(name) = op.remove.iter().find(|name| op.add.contains(name)) {
        return Err(Error::invalid(
            "remove",
            format_args!("must not name {:?}, which is in add", name.as_str()),
        ));
    }
    Ok(store.write(&REGROUP, PARTITION, &op).await??)
}
