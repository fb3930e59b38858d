use std::time::Duration;

use http::uri::PathAndQuery;
use plaudit_server::{Claims, Tokens};
use tonic::{
    Code, Request, Status, Streaming,
    client::Grpc,
    metadata::AsciiMetadataValue,
    transport::{Channel, ClientTlsConfig, Endpoint},
};
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};
use tonic_prost::ProstCodec;
use tonic_types::StatusExt;

use crate::{ListRpc, Rpc, SECRET};

/// A gRPC client of any service, as nobody or as one user.
#[derive(Clone)]
pub struct Client {
    /// The server's port.
    pub port: u16,
    /// Its connection, which clones share.
    pub channel: Channel,
    authorization: Option<AsciiMetadataValue>,
}

/// What a program can tell from an error.
#[derive(Debug, PartialEq, Eq)]
pub struct Refused {
    /// The canonical code.
    pub code: Code,
    /// The reason in its `ErrorInfo`.
    pub reason: String,
    /// The field in its `BadRequest`; empty with none.
    pub field: String,
}

impl Refused {
    /// A refusal with no field.
    pub fn new(code: Code, reason: &str) -> Self {
        Self { code, reason: reason.to_owned(), field: String::new() }
    }

    /// The refusal of a field.
    pub fn invalid(field: &str) -> Self {
        Self { field: field.to_owned(), ..Self::new(Code::InvalidArgument, "INVALID_FIELD") }
    }
}

impl From<Status> for Refused {
    fn from(status: Status) -> Self {
        let violation =
            status.get_details_bad_request().and_then(|mut bad| bad.field_violations.pop());
        Self {
            code: status.code(),
            reason: status.get_details_error_info().map(|info| info.reason).unwrap_or_default(),
            field: violation.map(|violation| violation.field).unwrap_or_default(),
        }
    }
}

impl Client {
    /// An anonymous client of a loopback port.
    pub fn connect(port: u16) -> Self {
        Self::connect_with(port, |endpoint| endpoint)
    }

    /// An anonymous client of a loopback port, with settings of its own.
    pub fn connect_with(port: u16, configure: impl FnOnce(Endpoint) -> Endpoint) -> Self {
        let endpoint = Endpoint::try_from(format!("http://127.0.0.1:{port}")).unwrap();
        Self { port, channel: configure(endpoint).connect_lazy(), authorization: None }
    }

    /// An anonymous client of a loopback port, over TLS.
    pub fn connect_with_tls(port: u16, tls: ClientTlsConfig) -> Self {
        let endpoint = Endpoint::try_from(format!("https://127.0.0.1:{port}")).unwrap();
        Self {
            port,
            channel: endpoint.tls_config(tls).unwrap().connect_lazy(),
            authorization: None,
        }
    }

    /// What the health service says of `service`, if it answers.
    pub async fn health(&self, service: &str) -> Option<ServingStatus> {
        let request = HealthCheckRequest { service: service.into() };
        let answer = HealthClient::new(self.channel.clone()).check(request).await;
        Some(answer.ok()?.into_inner().status())
    }

    /// The same connection, with this `authorization` header.
    #[must_use]
    pub fn with_header(&self, header: &str) -> Self {
        Self { authorization: Some(header.parse().unwrap()), ..self.clone() }
    }

    /// The same connection, with a token for `user` whose claims `edit` has seen.
    #[must_use]
    pub fn with_claims(&self, user: &str, edit: impl FnOnce(&mut Claims)) -> Self {
        static TOKENS: std::sync::LazyLock<Tokens> =
            std::sync::LazyLock::new(|| Tokens::new(Some(SECRET), None).unwrap());
        let mut claims = Claims::new(user, Duration::from_hours(24));
        edit(&mut claims);
        self.with_header(&format!("Bearer {}", TOKENS.sign(&claims).unwrap()))
    }

    /// The same user, on the connection of `other`.
    #[must_use]
    pub fn through(&self, other: &Self) -> Self {
        Self { authorization: self.authorization.clone(), ..other.clone() }
    }

    /// The same connection, as a plain user.
    #[must_use]
    pub fn user(&self, user: &str) -> Self {
        self.with_claims(user, |_| {})
    }

    /// The same connection, as the user `moderator`.
    #[must_use]
    pub fn moderator(&self) -> Self {
        self.with_claims("moderator", |claims| claims.role = "moderator".into())
    }

    /// The same connection, as the user `admin`.
    #[must_use]
    pub fn admin(&self) -> Self {
        self.with_claims("admin", |claims| claims.role = "admin".into())
    }

    /// Wraps a message with this client's token.
    pub fn request<R>(&self, message: R) -> Request<R> {
        let mut request = Request::new(message);
        if let Some(header) = &self.authorization {
            request.metadata_mut().insert("authorization", header.clone());
        }
        request
    }

    async fn ready(&self) -> Result<Grpc<Channel>, Status> {
        let mut grpc = Grpc::new(self.channel.clone());
        grpc.ready().await.map_err(|error| Status::unavailable(error.to_string()))?;
        Ok(grpc)
    }

    /// Sends a request, and decodes the answer as any message.
    pub async fn send<R: Rpc, M: prost::Message + Default + 'static>(
        &self,
        request: Request<R>,
    ) -> Result<M, Status> {
        let (mut grpc, path) = (self.ready().await?, PathAndQuery::from_static(R::PATH));
        Ok(grpc.unary(request, path, ProstCodec::default()).await?.into_inner())
    }

    /// Makes a call that may fail.
    pub async fn try_call<R: Rpc>(&self, request: R) -> Result<R::Response, Status> {
        self.send(self.request(request)).await
    }

    /// Makes a call that must succeed.
    pub async fn call<R: Rpc>(&self, request: R) -> R::Response {
        self.try_call(request).await.unwrap_or_else(|status| panic!("{}: {status}", R::PATH))
    }

    /// Makes a call that must fail.
    pub async fn refused<R: Rpc>(&self, request: R) -> Refused {
        self.try_call(request).await.expect_err(R::PATH).into()
    }

    /// Opens a stream.
    pub async fn watch<R: Rpc>(&self, request: R) -> Result<Streaming<R::Response>, Status> {
        let (mut grpc, path) = (self.ready().await?, PathAndQuery::from_static(R::PATH));
        Ok(grpc
            .server_streaming(self.request(request), path, ProstCodec::default())
            .await?
            .into_inner())
    }

    /// Makes a call of either kind, and returns its first message.
    pub async fn first<R: Rpc>(&self, request: R) -> Result<Option<R::Response>, Status> {
        self.watch(request).await?.message().await
    }

    /// The items of one page.
    pub async fn page<R: ListRpc>(&self, request: R) -> Vec<R::Item> {
        R::unpack(self.call(request).await).0
    }

    /// A whole list that is not being changed, by token. Every page must be full but the last, and
    /// have the list's length as its `total_size`.
    pub async fn scroll<R: ListRpc>(&self, request: R, page_size: i32) -> Vec<R::Item> {
        let (mut items, mut token, mut totals) = (Vec::new(), String::new(), Vec::new());
        loop {
            let (page, next, total) =
                R::unpack(self.call(request.paged(page_size, &token, 0)).await);
            assert!(
                next.is_empty() || i32::try_from(page.len()) == Ok(page_size),
                "a short page in {request:?}"
            );
            assert!(token.is_empty() || !page.is_empty(), "an empty last page in {request:?}");
            items.extend(page);
            totals.push(total);
            token = next;
            if token.is_empty() {
                let length = i64::try_from(items.len()).unwrap();
                assert!(
                    totals.iter().all(|&total| total == length),
                    "{totals:?} for {length} in {request:?}"
                );
                return items;
            }
        }
    }
}
