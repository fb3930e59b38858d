//! Adds each reader's own marks to a page that all readers share.
//!
//! An item with few marks keeps them all, so most pages need nothing more. For the other items,
//! the readers of a page share one question to Redis.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use plaudit_keys::UserId;

use super::{Page, page::Item};
use crate::{
    List, Record, Result, Store,
    batcher::{Batcher, Limits},
    marks::{Depth, Marks},
};

/// Bounds how long one question holds Redis.
const MAX_READERS: usize = 128;

/// A page as one reader sees it.
pub struct View<L: List> {
    /// What all readers share.
    pub page: Arc<Page<L>>,
    /// The reader's marks, each with its item's index, in order.
    pub marks: Vec<(usize, <L::Member as Record>::Mark)>,
}

pub(super) struct Viewers<L: List> {
    store: Store,
    questions: Batcher<Identity<L>, UserId, (View<L>, bool)>,
}

impl<L: List> Viewers<L> {
    pub fn new(store: Store) -> Self {
        Self { store, questions: Batcher::new("read marks", Limits::serial(MAX_READERS)) }
    }

    /// Also returns, to one of the readers, whether the page now keeps more marks than it did.
    pub async fn view(&self, page: Arc<Page<L>>, viewer: &UserId) -> Result<(View<L>, bool)> {
        if page.items.iter().any(|item| needs_asking(item)) {
            return self.questions.submit(&Identity(page), viewer.clone(), &self.store, ask).await;
        }
        let marks = page.items.iter().enumerate();
        let marks = marks.filter_map(|(index, item)| Some((index, kept_mark(item, viewer)?)));
        Ok((View { marks: marks.collect(), page }, false))
    }
}

fn needs_asking<R: Record>(item: &Item<R>) -> bool {
    item.may_have_marks && item.kept_marks().is_none()
}

fn kept_mark<R: Record>(item: &Item<R>, viewer: &UserId) -> Option<R::Mark> {
    item.kept_marks()?.get(viewer).cloned()
}

async fn ask<L: List>(
    store: Store,
    Identity(page): Identity<L>,
    viewers: Vec<UserId>,
) -> Result<Vec<(View<L>, bool)>> {
    let items = || page.addresses.iter().zip(&page.items);
    let asked = || items().filter(|(_, item)| needs_asking(item));
    let is_first = asked().any(|(_, item)| item.marks.get().is_none());
    let depth = if is_first { Depth::SmallSetsWhole } else { Depth::Glance };
    let mut marks = Marks::<L::Member>::new(&store, &viewers, depth);
    marks.resolve(asked().map(|(address, _)| address).collect()).await?;

    let empty = |_| (View { page: page.clone(), marks: Vec::new() }, false);
    let mut views: Vec<_> = viewers.iter().map(empty).collect();
    for (index, (address, item)) in items().enumerate() {
        if is_first && marks.is_complete(address) {
            views[0].1 |= item.marks.set(marks.all_on(address)?).is_ok();
        }
        let found = if item.kept_marks().is_some() {
            let viewers = viewers.iter().enumerate();
            viewers.filter_map(|(at, viewer)| Some((at, kept_mark(item, viewer)?))).collect()
        } else {
            marks.on(address)?
        };
        for (viewer, mark) in found {
            views[viewer].0.marks.push((index, mark));
        }
    }
    Ok(views)
}

/// One read of a page, told from any other by its address.
struct Identity<L: List>(Arc<Page<L>>);

impl<L: List> Clone for Identity<L> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<L: List> PartialEq for Identity<L> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<L: List> Eq for Identity<L> {}

impl<L: List> Hash for Identity<L> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}
