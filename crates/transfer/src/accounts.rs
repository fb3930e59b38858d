use std::time::Duration;

use futures_util::{StreamExt, stream};
use plaudit_api::{
    Encoded,
    v1::{
        self,
        account_service_server::{AccountService, AccountServiceServer},
    },
};
use plaudit_server::{Error, Identified, Reply, Services, Updates, add_service, reply};
use plaudit_store::Store;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Status};

/// An export holds a connection to Postgres, so it gives up on a reader that stalls this long.
const READER_TIMEOUT: Duration = Duration::from_secs(30);

/// Adds `AccountService`.
pub fn register(services: &mut Services, store: Store) {
    add_service!(services, AccountServiceServer::new(Accounts(store)));
}

struct Accounts(Store);

#[tonic::async_trait]
impl AccountService for Accounts {
    type ExportAccountStream = Updates<v1::ExportAccountResponse>;

    async fn export_account(
        &self,
        request: Request<v1::ExportAccountRequest>,
    ) -> Reply<Self::ExportAccountStream> {
        let (store, user) =
            (self.0.clone(), request.caller()?.self_or_admin(&request.get_ref().user)?);
        let (sender, records) = mpsc::channel(16);
        let export = tokio::spawn(async move {
            let send = |kind: &str, json| {
                let record =
                    Encoded::new(&v1::ExportAccountResponse { kind: kind.to_owned(), json });
                let sent = sender.send_timeout(Ok(record), READER_TIMEOUT);
                async { sent.await.is_ok() }
            };
            store.export_user(&user, send).await
        });
        // An export that was cut short must not look like a whole one.
        let ending = stream::once(export).filter_map(async |outcome| match outcome {
            Ok(Ok(true)) => None,
            Ok(Err(error)) => Some(Err(Error::from(error).into())),
            _ => Some(Err(Status::from(Error::new(
                v1::ErrorReason::DeadlineExceeded,
                "the export was read too slowly",
            )))),
        });
        reply(ReceiverStream::new(records).chain(ending).boxed())
    }

    async fn erase_account(
        &self,
        request: Request<v1::EraseAccountRequest>,
    ) -> Reply<v1::EraseAccountResponse> {
        let (store, user) =
            (self.0.clone(), request.caller()?.self_or_admin(&request.get_ref().user)?);
        let erasure =
            tokio::spawn(async move { store.erase_user(&user).await.map_err(Error::from) });
        let erased = erasure
            .await
            .map_err(|_| Error::new(v1::ErrorReason::Internal, "internal error"))??;
        reply(v1::EraseAccountResponse { record_count: erased.try_into().unwrap_or(i64::MAX) })
    }
}
