use std::marker::PhantomData;

use bytes::{Buf, BufMut, Bytes};
use prost::encoding::{DecodeContext, WireType};

/// A message `M` in its wire form, so that many replies can share one encoding.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded<M>(Bytes, PhantomData<fn() -> M>);

impl<M> Encoded<M> {
    /// Wraps bytes that encode an `M`.
    pub fn from_bytes(bytes: Bytes) -> Self {
        Self(bytes, PhantomData)
    }

    /// Encodes `message`.
    pub fn new(message: &M) -> Self
    where
        M: prost::Message,
    {
        Self::from_bytes(message.encode_to_vec().into())
    }
}

impl<M> prost::Message for Encoded<M> {
    fn encode_raw(&self, buf: &mut impl BufMut) {
        buf.put_slice(&self.0);
    }

    fn encoded_len(&self) -> usize {
        self.0.len()
    }

    fn merge_field(
        &mut self,
        tag: u32,
        wire_type: WireType,
        buf: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), prost::DecodeError> {
        // Only servers hold this type, and they only send it. Clients decode an `M`.
        prost::encoding::skip_field(wire_type, tag, buf, context)
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}
