//! Lua scripts: how they are put together, and how calls to them are batched.

mod program;
mod strings;

use std::{marker::PhantomData, sync::OnceLock};

use bytes::Bytes;
use plaudit_keys::Partition;
use serde::{Serialize, de::DeserializeOwned};

pub(crate) use program::{Effect, Program};
pub(crate) use strings::Strings;

use crate::{
    Error, Pending, Result, Store,
    batcher::{Batcher, Limits},
};

/// A script that answers each operation with a `Reply`.
pub(crate) struct Script<Reply> {
    effect: Effect,
    source: &'static str,
    batched: bool,
    program: OnceLock<Program>,
    reply: PhantomData<fn() -> Reply>,
}

impl<Reply> Script<Reply> {
    pub const fn new(effect: Effect, source: &'static str) -> Self {
        Self { effect, source, batched: true, program: OnceLock::new(), reply: PhantomData }
    }

    /// For a script whose callers already share each operation, so that a queue would only add delay.
    pub const fn unbatched(mut self) -> Self {
        self.batched = false;
        self
    }

    fn program(&self) -> &Program {
        self.program.get_or_init(|| Program::assemble(self.effect, self.batched, self.source))
    }
}

/// Batches the operations of each script in each partition.
pub(crate) struct Runner(Batcher<(Partition, &'static Program), Bytes, Vec<u8>>);

impl Default for Runner {
    fn default() -> Self {
        // With two batches out, Redis works on one while the other's replies are sent. The weights
        // allow about 64 small operations or 36 KiB of text: a few milliseconds of Redis.
        let limits =
            Limits { in_flight: 2, capacity: 72 << 10, weigh: |op: &Bytes| 1_024 + 2 * op.len() };
        Self(Batcher::new("run a script", limits))
    }
}

/// Encodes one operation as scripts unpack it.
pub(crate) fn pack(value: &impl Serialize) -> Result<Bytes> {
    to_msgpack(value).map(Bytes::from)
}

/// Encodes anything for a script to read, with the names of its fields.
pub(crate) fn to_msgpack(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut packed = Vec::with_capacity(256);
    rmp_serde::encode::write_named(&mut packed, value)?;
    Ok(packed)
}

impl Store {
    /// Runs one operation, opening the partition first if need be.
    pub(crate) async fn run<Reply: DeserializeOwned>(
        &self,
        script: &'static Script<Reply>,
        partition: Partition,
        op: Bytes,
    ) -> Result<Reply> {
        Ok(rmp_serde::from_slice(&self.submit_and_open(script.program(), partition, op).await?)?)
    }

    /// Runs one operation, or fails with [`Error::Unopened`].
    pub(crate) async fn run_opened<Reply: DeserializeOwned>(
        &self,
        script: &'static Script<Reply>,
        partition: Partition,
        op: Bytes,
    ) -> Result<Reply> {
        Ok(rmp_serde::from_slice(&self.submit(script.program(), partition, op).await?)?)
    }

    fn submit_and_open(
        &self,
        program: &'static Program,
        partition: Partition,
        op: Bytes,
    ) -> Pending<'_, Vec<u8>> {
        Box::pin(async move {
            for _ in 0..3 {
                match self.submit(program, partition, op.clone()).await {
                    Err(Error::Unopened) => self.open(partition).await?,
                    reply => return reply,
                }
            }
            self.submit(program, partition, op).await
        })
    }

    async fn submit(
        &self,
        program: &'static Program,
        partition: Partition,
        op: Bytes,
    ) -> Result<Vec<u8>> {
        if !program.batched {
            return Ok(self.link(partition).eval(program, &[op]).await?.concat());
        }
        let eval = |store: Self, (partition, program), ops: Vec<Bytes>| async move {
            store.link(partition).eval(program, &ops).await
        };
        self.runner.0.submit(&(partition, program), op, self, eval).await
    }
}
