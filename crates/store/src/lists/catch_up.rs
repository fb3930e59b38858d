//! Runs a script on a list, once that has caught up with its log. See `moves.lua`.

use plaudit_keys::{Name, Partition, Shape};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use super::size::Baseline;
use crate::{
    Error, Result, Store,
    partition::Stamp,
    script::{Effect, Script, to_msgpack},
};

/// A script that ends with `moves.each`.
pub(crate) type ListScript<Reply> = Script<Progress<Reply>>;

static PRUNE: ListScript<u64> = Script::new(Effect::Upkeep, include_str!("prune.lua"));

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Progress<Reply> {
    Ready {
        #[serde(default = "Option::default")]
        reply: Option<Reply>,
    },
    /// It has got some way, and goes on from there.
    Behind,
    /// Redis lacks the list, and needs its size to start it.
    Unsized(Stamp),
}

/// What is done about a list that Redis lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum IfAbsent {
    Start,
    Skip,
}

#[derive(Serialize)]
struct ListRef {
    key: String,
    log: u16,
    counted: bool,
    baseline: Option<Baseline>,
    only_if_cached: bool,
}

impl Store {
    /// `None` if the script has nothing to say, or the list was skipped.
    pub(crate) async fn run_on_list<Reply: DeserializeOwned>(
        &self,
        script: &'static ListScript<Reply>,
        (partition, list): (Partition, &Name),
        if_absent: IfAbsent,
        op: &impl Serialize,
    ) -> Result<Option<Reply>> {
        let (family, op) = (self.source(list)?.family, to_msgpack(op)?);
        let mut list_ref = ListRef {
            key: list.key(partition),
            log: family.log_of(list.id()),
            counted: family.is_counted(),
            baseline: None,
            only_if_cached: if_absent == IfAbsent::Skip,
        };
        loop {
            let mut packed = to_msgpack(&list_ref)?;
            packed.extend_from_slice(&op);
            match self.run(script, partition, packed.into()).await? {
                Progress::Ready { reply } => return Ok(reply),
                Progress::Behind => {}
                Progress::Unsized(stamp) => {
                    self.misses.count(family, 1);
                    list_ref.baseline = Some(self.load_size(partition, list, stamp).await?);
                }
            }
        }
    }

    /// The same, for a script that always replies.
    pub(super) async fn ask_list<Reply: DeserializeOwned>(
        &self,
        script: &'static ListScript<Reply>,
        list: (Partition, &Name),
        op: &impl Serialize,
    ) -> Result<Reply> {
        let reply = self.run_on_list(script, list, IfAbsent::Start, op).await?;
        reply.ok_or_else(|| Error::bug("a script on a list gave no reply"))
    }

    /// Catches a list up if Redis has it, and drops the members that it no longer needs.
    pub(crate) async fn prune(&self, partition: Partition, list: Name) -> Result<()> {
        let Some(Shape::List { members, .. }) = list.family().map(|family| family.shape) else {
            return Ok(());
        };
        let mut next = Some(0);
        while let Some(skip) = next {
            let op = json!({ "prefix": members.prefix(partition), "skip": skip });
            next = self.run_on_list(&PRUNE, (partition, &list), IfAbsent::Skip, &op).await?;
        }
        Ok(())
    }
}
