//! Loads marks that Redis lacks.
//!
//! A miss loads the marks that were asked for and the next stretch of the set, so it costs the
//! same whatever the set's size. A small set is complete after one miss, and a large one that stays
//! in use soon stops missing too.

use std::{collections::BTreeMap, slice};

use bytes::Bytes;
use foldhash::HashMap;
use futures_util::future::try_join_all;
use plaudit_keys::{Family, Partition, UserId};
use serde::Serialize;
use serde_bytes::ByteBuf;
use serde_json::Value;

use super::{Depth, Read};
use crate::{
    Error, Pending, Result, Store,
    batcher::{Batcher, Limits},
    partition::Stamp,
    postgres::{bounded, composed},
    records::pack_part,
    schema::id_type,
    script::{Effect, Script, Strings},
};

/// One query loads a stretch of each set, which is shorter when many sets share it.
const MAX_STRETCH: usize = 256;
const MAX_STRETCHES: usize = 2_048;
/// A set with this many marks in Redis is loaded no further than users ask.
const MAX_LOADED: usize = 50_000;

/// Asks for some users' marks on one record.
pub(crate) struct Question {
    pub id: String,
    pub users: Vec<UserId>,
}

type Lane = (Partition, &'static Family);
pub(crate) type Loads = Batcher<Lane, Question, Vec<ByteBuf>>;

pub(crate) fn loads() -> Loads {
    // One batch at a time, and each looks in Redis first: so nothing is loaded twice.
    Batcher::new(
        "load marks",
        Limits { in_flight: 1, capacity: 256, weigh: |question| question.users.len() },
    )
}

static FILL: Script<bool> = Script::new(Effect::Fill, include_str!("fill.lua"));

#[derive(Serialize)]
struct Fill {
    stamp: Stamp,
    key: String,
    stretch: Option<Stretch>,
}

#[derive(Serialize)]
struct Stretch {
    after: String,
    upto: Option<String>,
}

/// What is to be loaded into one set.
struct Gap<'a> {
    id: &'a str,
    users: Vec<&'a str>,
    fill: Fill,
    /// Each user that Postgres has answered for, with their packed mark.
    marks: Vec<(String, Vec<u8>)>,
}

impl Gap<'_> {
    fn pack(&self) -> Result<Bytes> {
        let (mut users, mut marks) = (Strings::default(), Strings::default());
        for (user, mark) in &self.marks {
            users.push(&[user.as_bytes()]);
            marks.push(&[mark]);
        }
        Strings::after(&self.fill, &[&users, &marks])
    }
}

impl Store {
    /// Answers with a packed mark for each user.
    pub(crate) fn load_marks(
        &self,
        partition: Partition,
        family: &'static Family,
        question: Question,
    ) -> Pending<'_, Vec<ByteBuf>> {
        Box::pin(
            async move { self.mark_loads.submit(&(partition, family), question, self, load).await },
        )
    }
}

async fn load(store: Store, lane: Lane, questions: Vec<Question>) -> Result<Vec<Vec<ByteBuf>>> {
    let (partition, family) = lane;
    let mut asked = BTreeMap::<&String, Vec<UserId>>::new();
    for question in &questions {
        asked.entry(&question.id).or_default().extend_from_slice(&question.users);
    }
    let peeks = asked.iter().map(|(id, users)| {
        let (prefix, ids) = (family.prefix(partition), slice::from_ref(*id));
        store.peek_marks(partition, Read { prefix, ids, users, depth: Depth::Glance })
    });
    let peeked = try_join_all(peeks).await?;

    let mut answers = HashMap::<(&str, &str), ByteBuf>::default();
    let mut gaps = Vec::new();
    for ((id, users), (stamp, sets)) in asked.iter().zip(peeked) {
        for set in sets {
            let unknown = set.unknown(users.len());
            answers.extend(
                set.known.into_iter().map(|(at, mark)| ((&***id, users[at].as_str()), mark)),
            );
            if let Some(partial) = set.partial.filter(|_| !unknown.is_empty()) {
                let stretch = Stretch { after: partial.loaded_upto, upto: None };
                let stretch = (partial.len < MAX_LOADED).then_some(stretch);
                let fill = Fill { stamp, key: family.key(partition, id), stretch };
                gaps.push(Gap {
                    id,
                    users: unknown.iter().map(|&at| users[at].as_str()).collect(),
                    fill,
                    marks: Vec::new(),
                });
            }
        }
    }

    if !gaps.is_empty() {
        store.misses.count(family, gaps.len());
        select(&store, lane, &mut gaps).await?;
        // A mark that Redis lacked had no unflushed change, so Postgres's answer is fresh for these
        // callers even if it comes too late to be installed.
        for gap in &gaps {
            for (user, mark) in &gap.marks {
                if let Some(user) = gap.users.iter().find(|asked| *asked == user) {
                    answers.insert((gap.id, user), mark.clone().into());
                }
            }
        }
        let fill = async |gap: &Gap<'_>| store.run(&FILL, partition, gap.pack()?).await;
        match try_join_all(gaps.iter().map(fill)).await {
            Ok(_) | Err(Error::Full) => {}
            Err(error) => return Err(error),
        }
    }

    let answer = |question: &Question| {
        let mark = |user: &UserId| answers.get(&(&question.id, user.as_str())).cloned();
        question.users.iter().map(|user| mark(user).unwrap_or_default()).collect()
    };
    Ok(questions.iter().map(answer).collect())
}

/// Puts Postgres's marks into each gap.
async fn select(store: &Store, (partition, family): Lane, gaps: &mut [Gap<'_>]) -> Result<()> {
    let (marks, id_type) = (store.table(family.name)?.select, id_type(family));
    let sql = format!(
        "SELECT gap.n, asked.user_id, to_json(found.value), NULL::bigint \
         FROM json_to_recordset($2::json) gap (n int, id text, users text[]) \
         CROSS JOIN unnest(gap.users) asked (user_id) \
         LEFT JOIN LATERAL (SELECT value FROM ({marks}) marks \
           WHERE id = gap.id::{id_type} AND user_id = asked.user_id LIMIT 1) found ON true \
         UNION ALL \
         SELECT gap.n, found.user_id, to_json(found.value), found.place \
         FROM json_to_recordset($2::json) gap (n int, id text, after text) \
         CROSS JOIN LATERAL (SELECT *, row_number() OVER (ORDER BY user_id) AS place FROM ({marks}) marks \
           WHERE id = gap.id::{id_type} AND user_id > gap.after ORDER BY user_id LIMIT $3) found"
    );
    let asked = gaps.iter().enumerate().map(|(n, gap)| {
        let after = gap.fill.stretch.as_ref().map(|stretch| &stretch.after);
        serde_json::json!({ "n": n, "id": gap.id, "users": gap.users, "after": after })
    });
    let asked = asked.collect::<Value>().to_string();
    let length = i64::try_from(MAX_STRETCH.min(MAX_STRETCHES / gaps.len())).unwrap_or(1);
    let query = sqlx::query_as(composed(sql)).bind(partition.number()).bind(asked).bind(length);
    let rows: Vec<(i32, String, Option<Value>, Option<i64>)> =
        bounded(query.fetch_all(&store.postgres.loads)).await?;
    for (n, user, mark, place) in rows {
        let Gap { fill, marks, .. } = &mut gaps[n.unsigned_abs() as usize];
        if let Some(stretch) = fill.stretch.as_mut().filter(|_| place == Some(length)) {
            stretch.upto = Some(user.clone());
        }
        marks.push((user, pack_part(mark.as_ref())?));
    }
    Ok(())
}
