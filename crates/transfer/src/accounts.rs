use std::io::{BufRead, BufReader, BufWriter, Seek, Write};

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
use tonic::Request;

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
        let user = request.caller()?.self_or_admin(&request.get_ref().user)?;
        // It is written out first, so that a slow reader holds no connection to Postgres.
        let mut spool = BufWriter::new(tempfile::tempfile().map_err(internal)?);
        let write = |kind: &str, json: &str| writeln!(spool, "{kind} {json}");
        self.0.export_user(&user, write).await.map_err(Error::from)?;
        let mut spool = spool.into_inner().map_err(internal)?;
        spool.rewind().map_err(internal)?;

        let records = BufReader::new(spool).lines().map(|line| {
            let line = line.map_err(internal)?;
            let (kind, json) = line.split_once(' ').unwrap_or_default();
            Ok(Encoded::new(&v1::ExportAccountResponse { kind: kind.into(), json: json.into() }))
        });
        reply(stream::iter(records).boxed())
    }

    async fn erase_account(
        &self,
        request: Request<v1::EraseAccountRequest>,
    ) -> Reply<v1::EraseAccountResponse> {
        let (store, user) =
            (self.0.clone(), request.caller()?.self_or_admin(&request.get_ref().user)?);
        let erasure =
            tokio::spawn(async move { store.erase_user(&user).await.map_err(Error::from) });
        let erased = erasure.await.map_err(internal)??;
        reply(v1::EraseAccountResponse { record_count: erased.try_into().unwrap_or(i64::MAX) })
    }
}

fn internal(cause: impl std::fmt::Display) -> Error {
    plaudit_store::Error::Bug(cause.to_string().into()).into()
}
