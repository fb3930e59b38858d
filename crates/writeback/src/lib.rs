//! The worker that flushes every partition's journal to Postgres, and `WritebackService`. Any number
//! of workers may run at once. It decides when to flush, and `store` knows how.

mod flush;
mod gauges;
mod status;
mod worker;

use plaudit_api::v1::{
    self,
    writeback_service_server::{WritebackService, WritebackServiceServer},
};
use plaudit_server::{Error, Identified, Reply, Role, Services, add_service, reply};
use plaudit_store::Store;
use tonic::Request;

pub use flush::flush;
pub use gauges::observe;
pub use status::status;
pub use worker::work;

/// Adds the service.
pub fn register(services: &mut Services, store: Store) {
    add_service!(services, WritebackServiceServer::new(Writeback(store)));
}

struct Writeback(Store);

#[tonic::async_trait]
impl WritebackService for Writeback {
    async fn flush(&self, request: Request<v1::FlushRequest>) -> Reply<v1::FlushResponse> {
        request.caller()?.require(Role::Admin, "flushing")?;
        reply(flush(&self.0).await.map_err(Error::from)?)
    }

    async fn get_status(
        &self,
        request: Request<v1::GetStatusRequest>,
    ) -> Reply<v1::GetStatusResponse> {
        request.caller()?.require(Role::Admin, "the flush status")?;
        reply(status(&self.0).await.map_err(Error::from)?)
    }
}
