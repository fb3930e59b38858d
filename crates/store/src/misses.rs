//! Counts what Redis lacked.

use plaudit_keys::Family;
use prometheus_client::{
    metrics::{self, counter::Counter},
    registry::Registry,
};

use crate::Store;

#[derive(Default)]
pub(crate) struct Misses(metrics::family::Family<[(&'static str, &'static str); 1], Counter>);

impl Misses {
    pub fn count(&self, family: &Family, keys: usize) {
        self.0.get_or_create(&[("family", family.name)]).inc_by(keys as u64);
    }
}

impl Store {
    /// Adds the store's metrics.
    pub fn register(&self, registry: &mut Registry) {
        let help = "Keys that Postgres was asked about, because Redis lacked all or part of them";
        registry.register("cache_misses", help, self.misses.0.clone());
    }
}
