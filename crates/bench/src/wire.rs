//! A gRPC client with nothing on it but HTTP/2. Real clients don't share the server's cores, so the
//! load generator should take as little of them as it can.

use bytes::{Buf, BufMut, Bytes};
use http::{HeaderValue, Request, Uri, header, uri::Authority};
use plaudit_testkit::Rpc;
use prost::Message;
use tokio::net::TcpStream;

/// One connection, which clones share.
#[derive(Clone)]
pub struct Wire(h2::client::SendRequest<Bytes>);

impl Wire {
    pub async fn connect(port: u16) -> Self {
        let stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let mut builder = h2::client::Builder::new();
        builder.initial_window_size(1 << 22).initial_connection_window_size(1 << 26);
        let (sender, connection) = builder.handshake(stream).await.unwrap();
        tokio::spawn(connection);
        Self(sender)
    }

    /// Makes a call that must succeed.
    pub async fn call<R: Rpc>(&self, token: &HeaderValue, request: R) -> R::Response {
        self.send(Some(token), request).await
    }

    /// The same, with its answer decoded as any message.
    pub async fn send<R: Rpc, M: Message + Default>(
        &self,
        token: Option<&HeaderValue>,
        request: R,
    ) -> M {
        let uri = Uri::builder().scheme("http").authority(Authority::from_static("plaudit"));
        let uri = uri.path_and_query(http::uri::PathAndQuery::from_static(R::PATH)).build();
        let mut head = Request::post(uri.unwrap())
            .header(header::CONTENT_TYPE, HeaderValue::from_static("application/grpc"))
            .header(header::TE, HeaderValue::from_static("trailers"));
        if let Some(token) = token {
            head = head.header(header::AUTHORIZATION, token);
        }
        let mut frame = Vec::with_capacity(5 + request.encoded_len());
        frame.put_u8(0);
        frame.put_u32(request.encoded_len().try_into().unwrap());
        request.encode(&mut frame).unwrap();

        let mut sender = self.0.clone().ready().await.unwrap();
        let (response, mut body) = sender.send_request(head.body(()).unwrap(), false).unwrap();
        body.send_data(frame.into(), true).unwrap();

        let (head, mut body) = response.await.unwrap().into_parts();
        let mut frame = Bytes::new();
        while let Some(data) = body.data().await {
            let data = data.unwrap();
            body.flow_control().release_capacity(data.len()).unwrap();
            frame = if frame.is_empty() { data } else { [frame, data].concat().into() };
        }
        let end = body.trailers().await.unwrap().unwrap_or(head.headers);
        assert_eq!(end["grpc-status"], "0", "{}: {:?}", R::PATH, end.get("grpc-message"));
        frame.advance(5);
        M::decode(frame).unwrap()
    }
}
