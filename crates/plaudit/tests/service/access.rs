//! Who may make which call.

use std::collections::BTreeSet;

use crate::prelude::*;

/// What nobody, a stranger, the owner, a moderator and an admin get.
type Outcomes = [Code; 5];

const OK: Code = Code::Ok;
const WHO: Code = Code::Unauthenticated;
const NO: Code = Code::PermissionDenied;

const ANYONE: Outcomes = [OK, OK, OK, OK, OK];
const ANY_USER: Outcomes = [WHO, OK, OK, OK, OK];
const OWNER: Outcomes = [WHO, NO, OK, NO, NO];
const OWNER_OR_MODERATOR: Outcomes = [WHO, NO, OK, OK, OK];
const OWNER_OR_ADMIN: Outcomes = [WHO, NO, OK, NO, OK];
const MODERATOR: Outcomes = [WHO, NO, NO, OK, OK];
const ADMIN: Outcomes = [WHO, NO, NO, NO, OK];

/// A fresh article and comment of the owner's, on a fresh game.
struct Owned {
    article: i64,
    game: String,
    comment: i64,
}

struct Table<'a> {
    site: &'a Site,
    rows: BTreeSet<String>,
}

impl Table<'_> {
    async fn row<R: Rpc>(&mut self, expected: Outcomes, request: impl Fn(Owned) -> R) {
        let (site, owner) = (self.site, self.site.user("owner"));
        let mut outcomes = Vec::new();
        for caller in [
            Client::clone(site),
            site.user("stranger"),
            owner.clone(),
            site.moderator(),
            site.admin(),
        ] {
            let id = format!("{} {}", R::PATH, outcomes.len());
            site.admin().call(game(&id)).await;
            let (article, comment) =
                (owner.post(article("A", &[])).await, owner.say(comment(&id, "Words")).await);
            let outcome = caller.first(request(Owned { article, game: id, comment })).await;
            outcomes.push(outcome.map_or_else(|status| status.code(), |_| OK));
        }
        assert_eq!(outcomes, expected, "{}", R::PATH);
        self.rows.insert(R::PATH.to_owned());
    }
}

#[tokio::test]
async fn every_call_lets_in_only_whom_it_should() {
    let site = Site::start().await;
    let mut table = Table { site: &site, rows: BTreeSet::new() };
    let user = || "owner".to_owned();

    table.row(ANY_USER, |_| article("A", &[])).await;
    table.row(ANYONE, |it| get_article(it.article)).await;
    table.row(ANYONE, |it| v1::BatchGetArticlesRequest { article_ids: vec![it.article] }).await;
    table
        .row(OWNER, |it| v1::UpdateArticleRequest {
            article_id: it.article,
            title: Some("B".into()),
            text: None,
        })
        .await;
    table.row(OWNER_OR_MODERATOR, |it| v1::DeleteArticleRequest { article_id: it.article }).await;
    table.row(ANY_USER, |it| vote(it.article, Vote::Down)).await;
    table.row(OWNER_OR_MODERATOR, |it| regroup(it.article, &["rust"], &[])).await;
    table.row(ANYONE, |_| v1::ListGroupsRequest::default()).await;
    table.row(ANYONE, |_| front_page()).await;
    table.row(ANYONE, |_| v1::WatchRankingRequest::default()).await;

    table.row(ANY_USER, |it| reply(&it.game, it.comment)).await;
    table.row(ANYONE, |it| get_comment(&it.game, it.comment)).await;
    table.row(OWNER, |it| edit_comment(&it.game, it.comment, "Edited")).await;
    table.row(OWNER_OR_MODERATOR, |it| delete_comment(&it.game, it.comment)).await;
    table
        .row(MODERATOR, |it| v1::DeleteCommentRequest {
            void_rating: true,
            ..delete_comment(&it.game, it.comment)
        })
        .await;
    table.row(ANY_USER, |it| like(&it.game, it.comment, true)).await;
    table.row(MODERATOR, |it| pin(&it.game, it.comment, true)).await;
    table.row(ANYONE, |it| comments(&it.game, CommentOrder::Hot)).await;
    table.row(ANYONE, |it| replies(&it.game, it.comment)).await;
    table.row(ANYONE, |_| v1::ListUserCommentsRequest { user: user(), ..Default::default() }).await;
    table.row(ANY_USER, |_| v1::ListUserCommentsRequest::default()).await;

    table.row(ANY_USER, |it| rate(&it.game, 3)).await;
    table.row(ANY_USER, |it| v1::ClearRatingRequest { game_id: it.game }).await;
    table.row(ANYONE, |it| get_rating(&it.game)).await;
    table.row(ANYONE, |it| v1::BatchGetRatingsRequest { game_ids: vec![it.game] }).await;
    table.row(ANYONE, |it| v1::WatchRatingRequest { game_id: it.game }).await;

    table.row(ADMIN, |it| game(&it.game)).await;
    table.row(ANYONE, |it| get_game(&it.game)).await;
    table.row(ANYONE, |it| v1::BatchGetGamesRequest { game_ids: vec![it.game] }).await;
    table.row(ANY_USER, |it| view(&it.game, 1)).await;
    table.row(ADMIN, |it| view(&it.game, 2)).await;
    table.row(ANYONE, |_| chart(GameOrder::Popular)).await;
    table.row(ANY_USER, |it| shelve(&it.game, Shelf::Liked, true)).await;
    table
        .row(OWNER_OR_ADMIN, |_| v1::ListShelfRequest { user: user(), ..shelf(Shelf::Reviewed) })
        .await;
    table.row(OWNER_OR_ADMIN, |_| v1::GetProfileRequest { user: user() }).await;

    table.row(ADMIN, |_| v1::FlushRequest {}).await;
    table.row(ADMIN, |_| v1::GetStatusRequest {}).await;
    table.row(OWNER_OR_ADMIN, |_| v1::ExportAccountRequest { user: user() }).await;
    table.row(OWNER_OR_ADMIN, |_| v1::EraseAccountRequest { user: user() }).await;

    assert_eq!(
        table.rows,
        every_call().into_iter().map(|(path, _)| path).collect(),
        "every call needs a row"
    );
}
