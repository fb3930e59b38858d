//! Erases a user through the journal, in small steps between everyone else's calls.
//!
//! With their writes blocked and everything flushed, Postgres knows all that is theirs. Each step
//! erases some of that by ordinary writes, which keep every count right. So an erasure that is
//! interrupted leaves the site consistent, and is finished by running it again.

use futures_util::{TryStreamExt, future::try_join_all, stream};
use plaudit_keys::{Family, IdKind, Name, Partition, UserId};
use serde_json::json;

use crate::{
    Error, Origin, Pending, Result, Retention, Store, Trace,
    postgres::{bounded, composed},
    script::{Effect, Script, pack},
};

/// How many rows are erased between two flushes, and how many of them at once.
const STEP: usize = 5_000;
const AT_ONCE: usize = 32;
/// Each step renews the block, so it lapses only if the erasure is abandoned.
const BLOCK_SECONDS: u32 = 600;

static BLOCK: Script<bool> = Script::new(Effect::Write, include_str!("block.lua"));
static SWEEP: Script<(i64, String, Vec<Name>)> =
    Script::new(Effect::Upkeep, include_str!("sweep.lua"));

impl Store {
    /// Removes `user` from both stores, and returns how many records that took.
    pub fn erase_user<'a>(&'a self, user: &'a UserId) -> Pending<'a, usize> {
        Box::pin(async move {
            let _turn = self.accounts.enter().await?;
            // If this can't succeed, the user had better not be locked out.
            self.flush_completely(Retention::Usual).await?;
            let (mut erased, mut last_step) = (0, None);
            loop {
                self.block(user, Some(BLOCK_SECONDS)).await?;
                self.flush_completely(Retention::Brief).await?;
                let Some((trace, rows)) = self.find_next(user).await? else { break };
                let step = Some((trace.find, rows.clone()));
                if step == last_step {
                    return Err(Error::bug(format!(
                        "erasing leaves the user's {} as they were",
                        trace.kind
                    )));
                }
                last_step = step;
                erased += rows.len();
                let erase = |(partition, id): (_, String)| {
                    let user = user.clone();
                    self.write(partition, Origin::Upkeep, move |transaction| {
                        (trace.erase)(transaction, &id, &user)
                            .ok_or_else(|| Error::bug("a trace found no record"))
                    })
                };
                stream::iter(rows.into_iter().map(Ok))
                    .try_for_each_concurrent(AT_ONCE, erase)
                    .await?;
            }
            self.drop_sizes_of(user).await?;
            for partition in self.partitions() {
                self.sweep(partition, user).await?;
            }
            self.block(user, None).await?;
            Ok(erased)
        })
    }

    async fn block(&self, user: &UserId, seconds: Option<u32>) -> Result<()> {
        let op = pack(&json!({ "blocked": user, "seconds": seconds }))?;
        try_join_all(self.partitions().map(|partition| self.run(&BLOCK, partition, op.clone())))
            .await
            .map(drop)
    }

    /// Some rows of the first trace that has any left.
    async fn find_next(
        &self,
        user: &UserId,
    ) -> Result<Option<(&'static Trace, Vec<(Partition, String)>)>> {
        for trace in self.traces() {
            let sql = format!(
                "SELECT partition::smallint, id::text FROM ({}) found LIMIT {STEP}",
                trace.find
            );
            let query = sqlx::query_as(composed(sql)).bind(user.as_str());
            let rows: Vec<(i16, String)> = bounded(query.fetch_all(&self.postgres.upkeep)).await?;
            if !rows.is_empty() {
                let locate =
                    |(number, id)| Some((self.partitions().find(|it| it.number() == number)?, id));
                let rows = rows.into_iter().map(locate).collect::<Option<_>>();
                return Ok(Some((
                    trace,
                    rows.ok_or_else(|| Error::bug("a trace found no partition"))?,
                )));
            }
        }
        Ok(None)
    }

    async fn sweep(&self, partition: Partition, user: &UserId) -> Result<()> {
        let (mut cursor, mut doomed, mut epoch) = (Some("0".to_owned()), Vec::new(), None);
        while cursor.is_some() || !doomed.is_empty() {
            let op = pack(&json!({ "cursor": cursor, "erased": user, "doomed": doomed }))?;
            let (now, next, suspects) = self.run(&SWEEP, partition, op).await?;
            let own = suspects.iter().filter(|name| name.is_about(user));
            doomed = own.map(|name| name.key(partition)).collect();
            cursor = Some(next).filter(|next| next != "0");
            match epoch.replace(now) {
                // The floor of a list of names may be one that only the user had.
                None => doomed.extend(self.lists_of_names().map(|list| list.key(partition, ""))),
                // A cursor means nothing to another server.
                Some(before) if before != now => (cursor, epoch) = (Some("0".to_owned()), None),
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// The lists for the whole site whose members go by names.
    fn lists_of_names(&self) -> impl Iterator<Item = &'static Family> + Send + use<'_> {
        let of_names = self.sources().filter(|source| source.members().id != IdKind::Number);
        of_names.map(|source| source.family).filter(|list| list.id == IdKind::Unit)
    }
}
