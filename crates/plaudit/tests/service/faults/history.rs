//! What the clients were told, and its comparison with what Postgres has in the end.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
};

use crate::prelude::*;

/// An acknowledged write.
pub enum Write {
    /// Created the row with this ID and unique text.
    Created {
        table: &'static str,
        id: i64,
        text: String,
    },
    /// Set what one client alone sets. The key is as `SETTINGS` prints it, and empty is no row.
    Set {
        key: String,
        value: String,
    },
    Viewed {
        game: String,
    },
}

const SETTINGS: &str = "
    SELECT concat_ws(' ', 'vote', article_id, user_id), vote::text FROM article_votes UNION ALL
    SELECT concat_ws(' ', 'like', comment_id, user_id), '1' FROM comment_likes UNION ALL
    SELECT concat_ws(' ', 'stars', game_id, user_id), stars::text FROM ratings UNION ALL
    SELECT concat_ws(' ', 'tried', game_id, user_id), '1' FROM players WHERE trial_time IS NOT NULL UNION ALL
    SELECT concat_ws(' ', 'deleted', id), '1' FROM comments WHERE deleted";

#[derive(Default)]
pub struct History {
    /// Each write, and whether it must survive.
    writes: Mutex<Vec<(Write, bool)>>,
    stale_reads: Mutex<Vec<String>>,
    /// Odd from the last flush before all of Redis's data is destroyed until that has happened.
    era: AtomicU64,
}

impl History {
    pub fn era(&self) -> u64 {
        self.era.load(SeqCst)
    }

    pub fn next_era(&self) {
        self.era.fetch_add(1, SeqCst);
    }

    /// Whether no data was due to be destroyed at any time since `era` was read.
    pub fn is_safe_since(&self, era: u64) -> bool {
        era.is_multiple_of(2) && self.era() == era
    }

    /// Notes a write that began in `era`, and returns whether it must survive.
    pub fn acknowledge(&self, era: u64, write: Write) -> bool {
        let safe = self.is_safe_since(era);
        self.writes.lock().unwrap().push((write, safe));
        safe
    }

    pub fn note_stale_read(&self, what: String) {
        self.stale_reads.lock().unwrap().push(what);
    }

    pub fn len(&self) -> usize {
        self.writes.lock().unwrap().len()
    }

    /// Waits until the clients have got more writes through.
    pub async fn await_progress(&self) {
        let goal = self.len() + if cfg!(debug_assertions) { 200 } else { 4_200 };
        eventually("writes go on", async || self.len() >= goal).await;
    }

    pub fn summary(&self) -> String {
        let writes = self.writes.lock().unwrap();
        let at_risk = writes.iter().filter(|(_, safe)| !safe).count();
        format!(
            "{} acknowledged writes, {at_risk} of them just before Redis's data was destroyed",
            writes.len()
        )
    }

    pub async fn check(&self, postgres: &Database) -> Vec<String> {
        let pairs = async |sql| {
            let rows = postgres.sql(sql).await.into_iter();
            rows.map(|row| row.split_once('|').map(|(a, b)| (a.to_owned(), b.to_owned())).unwrap())
        };
        let mut rows = HashMap::<_, Vec<i64>>::new();
        for (text, id) in
            pairs("SELECT title, id FROM articles UNION ALL SELECT text, id FROM comments").await
        {
            rows.entry(text).or_default().push(id.parse().unwrap());
        }
        let settings: HashMap<_, _> = pairs(SETTINGS).await.collect();
        let popularity: HashMap<_, _> = pairs("SELECT id, popularity FROM games").await.collect();

        let mut violations = self.stale_reads.lock().unwrap().clone();
        let (mut ids, mut allowed, mut views) =
            (HashSet::new(), HashMap::new(), HashMap::<_, (u64, u64)>::new());
        let writes = self.writes.lock().unwrap();
        for (write, safe) in &*writes {
            match write {
                Write::Created { table, id, text } => {
                    let found = rows.remove(text).unwrap_or_default();
                    if found != [*id] && (*safe || !found.is_empty()) {
                        violations.push(format!(
                            "{text}, ID {id}, is in Postgres {} times: {found:?}",
                            found.len()
                        ));
                    }
                    if !ids.insert((table, id)) {
                        violations.push(format!("ID {id} was given to two {table}"));
                    }
                }
                Write::Set { key, value } => {
                    let values = allowed.entry(key).or_insert_with(|| vec![""]);
                    values.retain(|_| !safe);
                    values.push(value);
                }
                Write::Viewed { game } => {
                    let (least, most) = views.entry(game).or_default();
                    (*least, *most) = (*least + u64::from(*safe), *most + 1);
                }
            }
        }
        violations.extend(rows.keys().map(|text| format!("{text} was never acknowledged")));
        for (key, values) in allowed {
            let found = settings.get(key).map_or("", String::as_str);
            violations.extend(
                (!values.contains(&found)).then(|| format!("{key} is {found:?}, not {values:?}")),
            );
        }
        for (game, (least, most)) in views {
            let found: u64 = popularity[game].parse().unwrap();
            violations.extend(
                (found < least || found > most)
                    .then(|| format!("{game} has {found} views, not {least} to {most}")),
            );
        }
        violations
    }
}
