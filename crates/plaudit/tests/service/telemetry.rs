//! Metrics, traces, and what stays out of them and of the log.

use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
    trace_service_server::{TraceService, TraceServiceServer},
};
use tokio::{net::TcpListener, sync::mpsc};
use tonic::{
    Request, Response, Status,
    transport::{Server, server::TcpIncoming},
};

use crate::prelude::*;

#[tokio::test]
async fn metrics_count_calls_misses_and_what_waits_for_a_flush() {
    let (stores, port) = (Stores::start(Options::single()).await, reserve_port());
    let address = format!("127.0.0.1:{port}");
    let node = stores.node_with(PLAUDIT, "all", &[("METRICS_LISTEN", &address)]).await;
    let ada = node.client().user("ada");
    stores.postgres.sql("ALTER TABLE articles ADD CHECK (title <> 'Refused')").await;
    ada.post(article("Refused", &[])).await;
    node.client().admin().call(v1::FlushRequest {}).await;
    ada.post(article("Waiting", &[])).await;
    ada.refused(get_article(404)).await;
    let unknown = http::Request::post("http://plaudit/plaudit.v1.ArticleService/Invented");
    let sent = bare_connection(&ada).await.send_request(unknown.body(()).unwrap(), true);
    sent.unwrap().0.await.unwrap();

    let backlog = "plaudit_backlog_writes{partition=\"articles\"} 1\n";
    let set_aside = "plaudit_set_aside_rows{partition=\"articles\"} 2\n";
    eventually("the gauges follow", async || {
        let page = web::get(port, "/metrics").await;
        page.contains(backlog) && page.contains(set_aside)
    })
    .await;
    let page = web::get(port, "/metrics").await;
    for line in [
        r#"plaudit_calls_total{method="plaudit.v1.ArticleService/PostArticle",code="OK"} 2"#,
        r#"plaudit_calls_total{method="plaudit.v1.ArticleService/GetArticle",code="NOT_FOUND"} 1"#,
        r#"plaudit_call_duration_seconds_count{method="plaudit.v1.ArticleService/PostArticle"} 2"#,
        r#"plaudit_cache_misses_total{family="article"} 1"#,
        r#"plaudit_flush_failing{partition="articles"} 0"#,
        "plaudit_flush_interval_seconds 1800",
    ] {
        assert!(page.lines().any(|it| it == line), "{line} is not in {page}");
    }
    assert!(!page.contains("Invented"), "a client can't add labels");
}

struct Collector(mpsc::UnboundedSender<ExportTraceServiceRequest>);

#[tonic::async_trait]
impl TraceService for Collector {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        self.0.send(request.into_inner()).unwrap();
        Ok(Response::new(ExportTraceServiceResponse::default()))
    }
}

#[tokio::test]
async fn a_trace_continues_the_callers_and_no_secret_reaches_it_or_the_log() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let collector = format!("http://{}", listener.local_addr().unwrap());
    let (sender, mut exports) = mpsc::unbounded_channel();
    let service = TraceServiceServer::new(Collector(sender));
    tokio::spawn(Server::builder().serve_with_incoming(service, TcpIncoming::from(listener)));
    let stores = Stores::start(Options::default()).await;
    let settings = [("OTLP_ENDPOINT", &*collector), ("TRACE_RATIO", "0"), ("LOG", "trace")];
    let mut node = stores.node_with(PLAUDIT, "all", &settings).await;

    let (ada, words) = (node.client().user("ada"), "Words that are nobody's business");
    node.client().admin().call(game("g")).await;
    let mut request = ada.request(comment("g", words));
    let parent = format!("00-{}-{}-01", "ab".repeat(16), "cd".repeat(8));
    request.metadata_mut().insert("traceparent", parent.parse().unwrap());
    let token = request.metadata().get("authorization").unwrap().to_str().unwrap().to_owned();
    ada.send::<_, v1::PostCommentResponse>(request).await.unwrap();
    // The error paths are where values tend to leak.
    stores.postgres.sql("ALTER TABLE comments ADD CHECK (text = '')").await;
    ada.refused(comment("g", &format!("{words}\0"))).await;
    ada.with_header(&format!("{token}x")).refused(comment("g", words)).await;
    assert!(node.stop().await);

    let exports: Vec<_> = std::iter::from_fn(|| exports.try_recv().ok()).collect();
    let scopes = exports.iter().flat_map(|it| &it.resource_spans).flat_map(|it| &it.scope_spans);
    let spans: Vec<_> = scopes.flat_map(|scope| &scope.spans).collect();
    assert!(spans.iter().all(|span| span.trace_id == [0xab; 16]), "{spans:?}");
    let call = spans.iter().find(|span| span.parent_span_id == [0xcd; 8]).unwrap();
    assert_eq!(call.name, "plaudit.v1.CommentService/PostComment");
    assert!(spans.iter().any(|it| it.parent_span_id == call.span_id && it.name == "write"));

    let seen = format!("{exports:?}{}", node.log());
    assert!(seen.contains("plaudit-all") && seen.contains("Postgres refused rows"));
    let signature = token.rsplit('.').next().unwrap();
    for secret in ["nobody's business", signature, SECRET, "redis-password", "postgres-password"] {
        assert_eq!(seen.lines().find(|line| line.contains(secret)), None);
    }
}
