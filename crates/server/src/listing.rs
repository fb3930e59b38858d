//! Answers a request for a page, whose items are encoded once for all of its readers.
//!
//! Every list's response has its items as field 1, `next_page_token` as 2 and `total_size` as 3.
//! Two encoded messages in a row decode as their merger, so a reader's own mark is a few bytes
//! added to an item's shared encoding.

use plaudit_api::{Encoded, Paged};
use plaudit_store::{List, Pages, Paging, Record, Row, View};
use prost::{
    Message,
    encoding::{self, WireType},
};
use tonic::Request;

use crate::{Error, Identified};

/// A record that lists show.
pub trait Listed: Record {
    /// What the API calls it.
    type Message: Message + Default;

    /// The record as a reader with the row's mark sees it.
    fn message(row: &Row<Self>) -> Self::Message;

    /// The same in its wire form, for [`Pages::new`].
    fn encode(row: &Row<Self>) -> Vec<u8> {
        Self::message(row).encode_to_vec()
    }

    /// Only the fields that a reader's mark sets.
    fn marked(_mark: &Self::Mark) -> Self::Message {
        Self::Message::default()
    }
}

/// The page that a request asked for, as its caller sees it.
pub struct Listing<L: List>(View<L>);

/// Reads the page of `list` that `request` asks for.
pub async fn list<L: List>(
    pages: &Pages<L>,
    list: L,
    request: &Request<impl Paged>,
) -> Result<Listing<L>, Error> {
    let (size, token, page) = request.get_ref().paging();
    let paging = Paging::parse(list, size, token, page)?;
    Ok(Listing(pages.read(&paging, request.viewer()).await?))
}

impl<L: List<Member: Listed>> Listing<L> {
    /// The record that the list belongs to, if it exists.
    pub fn owner(&self) -> Option<&Row<L::Owner>> {
        self.0.page.owner.as_deref()
    }

    /// The page as the list response `M`.
    pub fn encode<M>(&self) -> Encoded<M> {
        let Self(View { page, marks }) = self;
        let length: usize = page.items.iter().map(|item| item.encoded.len() + 4).sum();
        let mut out = Vec::with_capacity(length + page.next_token.len() + 128);
        let mut marks = marks.iter().peekable();
        for (index, item) in page.items.iter().enumerate() {
            let mark = marks.next_if(|(marked, _)| *marked == index);
            let own =
                mark.map(|(_, mark)| L::Member::marked(mark).encode_to_vec()).unwrap_or_default();
            encoding::encode_key(1, WireType::LengthDelimited, &mut out);
            encoding::encode_varint((item.encoded.len() + own.len()) as u64, &mut out);
            out.extend_from_slice(&item.encoded);
            out.extend_from_slice(&own);
        }
        if !page.next_token.is_empty() {
            encoding::string::encode(2, &page.next_token, &mut out);
        }
        encoding::int64::encode(3, &page.total, &mut out);
        Encoded::from_bytes(out.into())
    }
}
