use std::time::Duration;

use plaudit_api::v1;
use plaudit_board::{
    Article, ArticleText, BaseVotes, Group, Headline, PARTITION, Refusal, VOTES, group_names,
};
use plaudit_keys::{ArticleId, GroupName, UserId};
use plaudit_server::{Error, Listed, field};
use plaudit_store::{Created, History, Origin, Quota, RequestId, Row, Store, Transaction};

use crate::{duplicates, fields, get::get, link};

/// A valid article that is yet to be posted or imported.
pub struct Draft {
    user: UserId,
    title: String,
    link: String,
    link_hash: Option<UserId>,
    text: String,
    groups: Vec<GroupName>,
    vote_window: i64,
    request: RequestId,
}

impl Draft {
    /// Checks all that can be checked without the stores.
    pub fn parse(
        user: &UserId,
        request: &v1::PostArticleRequest,
        vote_window: Duration,
    ) -> Result<Self, Error> {
        let draft = Self {
            user: user.clone(),
            title: fields::title(&request.title)?.to_owned(),
            link_hash: link::identify(&request.link)?,
            link: request.link.clone(),
            text: fields::text(&request.text)?.to_owned(),
            groups: group_names("groups", &request.groups)?,
            vote_window: vote_window.as_micros().try_into().unwrap_or(i64::MAX),
            request: RequestId::new("post", "", user, field::request_id(&request.request_id)?),
        };
        if draft.link.is_empty() && draft.text.trim().is_empty() {
            return Err(Refusal::NothingLeft.into());
        }
        Ok(draft)
    }

    /// Posts it with its author's upvote.
    pub(crate) async fn post(
        self,
        store: &Store,
        quota: Option<Quota>,
    ) -> Result<v1::Article, Error> {
        let user = self.user.clone();
        let write = store.write(PARTITION, Origin::User(user.clone()), move |tx| {
            if let Some(first) = tx.recall(&self.request) {
                return Ok::<_, Error>(Created::Repeated(first));
            }
            tx.spend(&self.user, quota)?;
            let row = self.create(tx, None)?;
            tx.remember(&self.request, row.id.get());
            Ok(Created::New(v1::Article { text: self.text.clone(), ..Article::message(&row) }))
        });
        match write.await? {
            Created::New(article) => Ok(article),
            Created::Repeated(id) => get(store, Some(&user), ArticleId::of(id)).await,
        }
    }

    /// Posts it as of its own time, even if its link is a duplicate, and returns its ID. It has the
    /// votes in `history`, and its author casts none.
    pub async fn import(self, store: &Store, history: History<BaseVotes>) -> Result<i64, Error> {
        let origin = Origin::Import(self.user.clone());
        store
            .write(PARTITION, origin, move |tx| Ok(self.create(tx, Some(&history))?.id.get()))
            .await
    }

    fn create(
        &self,
        tx: &mut Transaction,
        history: Option<&History<BaseVotes>>,
    ) -> Result<Row<Article>, Refusal> {
        let time = history.and_then(|history| history.create_time).unwrap_or(tx.now());
        let mut state =
            Article::new(self.user.clone(), self.groups.clone(), time, self.vote_window);
        let id = ArticleId::of(tx.mint());
        if let Some(hash) = self.link_hash.as_ref().filter(|_| state.is_open(tx.now())) {
            match duplicates::find_open(tx, hash, state.vote_close_time()) {
                None => duplicates::file(tx, hash, id, state.vote_close_time()),
                Some(_) if history.is_some() => {}
                Some(first) => return Err(Refusal::DuplicateLink(first)),
            }
        }

        let imported = history.map(|history| history.imprint.clone());
        let mark = imported.is_none().then_some(1);
        if let Some(BaseVotes { base_upvotes, base_downvotes }) =
            imported.as_ref().map(|it| it.counts)
        {
            state.add_votes(base_upvotes.into(), base_downvotes.into());
        } else {
            state.add_votes(1, 0);
            tx.start_marks(&VOTES, &id);
            tx.put_mark(&VOTES, &id, &self.user, mark.as_ref());
        }
        let (title, link, has_text) =
            (self.title.clone(), self.link.clone(), !self.text.is_empty());
        let content = Headline { title, link, update_time: time, has_text, imported };
        tx.create(&id, &state, Some(&content));
        if has_text {
            tx.create(&id, &ArticleText { text: self.text.clone() }, None);
        }
        Group::count(tx, &self.groups, 1);
        Ok(Row { id, state, content, mark })
    }
}
