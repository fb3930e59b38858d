//! Finds the open article with a link.
//!
//! Links are filed by the period in which their article's voting closes. So only the next few
//! periods are ever asked, a link that is new needs no query, and past periods leave Redis.

use plaudit_board::Article;
use plaudit_keys::{ArticleId, Period, UserId, schema};
use plaudit_store::{MarkSet, Transaction};

const PERIOD: i64 = 28 * 86_400 * 1_000_000;
/// With a vote window of more than a year, a link is free again after about a year.
const MAX_AHEAD: i64 = 13 * PERIOD;

/// Each article's ID, under its link's hash in place of a user.
const LINKS: MarkSet<Period, i64> = MarkSet { keys: &schema::LINKS, place: None };

fn period(tx: &Transaction, time: i64) -> i64 {
    time.min(tx.now() + MAX_AHEAD) / PERIOD
}

/// The ID of a live article with this link whose voting closes between now and `latest`.
pub(crate) fn find_open(tx: &mut Transaction, hash: &UserId, latest: i64) -> Option<i64> {
    (period(tx, tx.now())..=period(tx, latest)).find_map(|period| {
        let id = tx.mark(&LINKS, &Period::of(period), hash)?;
        tx.get::<Article>(&ArticleId::of(id))?.is_open(tx.now()).then_some(id)
    })
}

/// Files the link of an article that is open until `closes`. [`find_open`] must have found none.
pub(crate) fn file(tx: &mut Transaction, hash: &UserId, id: ArticleId, closes: i64) {
    tx.put_mark(&LINKS, &Period::of(period(tx, closes)), hash, Some(&id.get()));
}
