use plaudit_api::v1;
use plaudit_board::{Article, Group, MAX_GROUPS, PARTITION, Refusal, group_names};
use plaudit_keys::GroupName;
use plaudit_server::{Caller, Error, field};
use plaudit_store::Store;

/// Adds an article to groups and takes it out of others. Returns the groups that it is then in.
pub(crate) async fn regroup(
    store: &Store,
    caller: &Caller,
    request: &v1::UpdateArticleGroupsRequest,
) -> Result<Vec<String>, Error> {
    let id = field::number("article_id", request.article_id)?;
    let (add, remove) =
        (group_names("add", &request.add)?, group_names("remove", &request.remove)?);
    if let Some(name) = remove.iter().find(|name| add.contains(name)) {
        return Err(Error::invalid(
            "remove",
            format_args!("must not name {:?}, which is in add", name.as_str()),
        ));
    }
    let (user, moderator) = (caller.user.clone(), caller.moderates());
    let write = store.write(PARTITION, caller.origin(), move |tx| {
        let mut article = Article::find_own(tx, id, &user, moderator)?;
        let groups = &mut article.groups;
        let left: Vec<_> = groups.extract_if(.., |name| remove.contains(name)).collect();
        let joined: Vec<_> = add.iter().filter(|name| !groups.contains(name)).cloned().collect();
        groups.extend_from_slice(&joined);
        if groups.len() > MAX_GROUPS {
            return Err(Refusal::TooManyGroups.into());
        }
        if !(left.is_empty() && joined.is_empty()) {
            tx.put(&id, &article);
            Group::count(tx, &left, -1);
            Group::count(tx, &joined, 1);
        }
        Ok(article.groups.iter().map(GroupName::to_string).collect())
    });
    write.await
}
