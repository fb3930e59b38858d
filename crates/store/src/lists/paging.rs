//! Which page a reader asks for, and the tokens that name the next one.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use plaudit_keys::{Family, Name};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::entry::Entry;
use crate::{List, Record};

const MAX_PAGE_SIZE: usize = 100;
const MAX_SKIP: usize = 10_000;
const MAX_TOKEN_LEN: usize = 1_024;

/// A page of a list.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Paging<L> {
    pub(super) list: L,
    pub(super) after: Option<Entry>,
    pub(super) skip: usize,
    pub(super) size: usize,
}

/// A paging field that is refused.
#[derive(Debug, PartialEq, Eq)]
pub struct PagingError {
    /// The field's name in the API.
    pub field: &'static str,
    /// The rest of a sentence that starts with that name.
    pub problem: &'static str,
}

impl<L: List> Paging<L> {
    /// Reads a request's `page_size`, `page_token` and `page`.
    pub fn parse(list: L, size: i32, token: &str, page: i32) -> Result<Self, PagingError> {
        let refuse = |field, problem| PagingError { field, problem };
        let count =
            |field, n| usize::try_from(n).map_err(|_| refuse(field, "must not be negative"));
        let size = match count("page_size", size)? {
            0 => L::PAGE_SIZE,
            size => size.min(MAX_PAGE_SIZE),
        };
        let skip = count("page", page)?.saturating_sub(1).saturating_mul(size);
        if skip >= MAX_SKIP {
            return Err(refuse("page", "must be within 10,000 items; page_token goes deeper"));
        }
        let after = match (token, page) {
            ("", _) => None,
            (_, 0) => Some(
                read_token(&list.name(), &L::Member::KEYS.family, token)
                    .ok_or(refuse("page_token", "must be a token from this list"))?,
            ),
            _ => return Err(refuse("page", "must be unset when there is a page_token")),
        };
        Ok(Self { list, after, skip, size })
    }
}

/// A token is the last entry seen, after a checksum that ties it to its list.
pub(super) fn token(list: &Name, Entry(rank, member): &Entry) -> String {
    let entry = [&rank.to_be_bytes(), member.as_bytes()].concat();
    BASE64_URL_SAFE_NO_PAD.encode([&checksum(list, &entry), &entry[..]].concat())
}

fn read_token(list: &Name, members: &Family, token: &str) -> Option<Entry> {
    let bytes =
        BASE64_URL_SAFE_NO_PAD.decode(Some(token).filter(|it| it.len() <= MAX_TOKEN_LEN)?).ok()?;
    let (_, entry) =
        bytes.split_first_chunk().filter(|(sum, entry)| **sum == checksum(list, entry))?;
    // The checksum is no secret, so what it covers is checked too.
    let (rank, member) = entry.split_first_chunk()?;
    let entry = Entry(i64::from_be_bytes(*rank), members.respell(str::from_utf8(member).ok()?)?);
    (Entry::BOTTOM < entry && entry < Entry::TOP).then_some(entry)
}

fn checksum(list: &Name, entry: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(entry, xxh3_64(list.as_str().as_bytes())).to_be_bytes()
}

#[cfg(test)]
mod tests {
    use plaudit_keys::schema::{ARTICLE, GAME, POPULAR, SITE_NEW, TOP_RATED};
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_token_works_on_its_own_list_only(rank in -(1_i64 << 52)..1 << 52, id in "\\PC{1,128}") {
            let entry = Entry(rank, id);
            let token = token(&POPULAR.name(&()), &entry);
            prop_assert_eq!(read_token(&POPULAR.name(&()), &GAME.family, &token), Some(entry));
            prop_assert_eq!(read_token(&TOP_RATED.name(&()), &GAME.family, &token), None);
        }
    }

    #[test]
    fn a_forged_token_is_refused() {
        let list = SITE_NEW.name(&());
        for entry in
            [Entry(1, "x".into()), Entry(i64::MAX, "1".into()), Entry(i64::MIN, "1".into())]
        {
            assert_eq!(read_token(&list, &ARTICLE.family, &token(&list, &entry)), None);
        }
    }
}
