//! What holds for every call: tokens, retries, errors, deadlines, gzip, health and reflection.

use futures_util::{StreamExt, stream};
use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use serde_json::{Value, json};
use tonic::codec::CompressionEncoding::Gzip;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_types::StatusExt;

use crate::prelude::*;

fn signed(site: &Client, secret: &str, claims: &Value) -> Client {
    let token = jsonwebtoken::encode(
        &Header::default(),
        claims,
        &EncodingKey::from_secret(secret.as_bytes()).unwrap(),
    );
    site.with_header(&format!("Bearer {}", token.unwrap()))
}

#[tokio::test]
async fn a_bad_token_is_refused_on_reads_too() {
    let site = Site::start().await;
    let exp = get_current_timestamp() + 600;
    let mut bad: Vec<_> = [
        json!({ "sub": "ada" }),
        json!({ "exp": exp }),
        json!({ "sub": "", "exp": exp }),
        json!({ "sub": "a\0", "exp": exp }),
        json!({ "sub": "x".repeat(129), "exp": exp }),
        json!({ "sub": "ada", "exp": exp, "nbf": exp }),
        json!({ "sub": "ada", "exp": exp, "role": "a\0" }),
        json!({ "sub": "ada", "exp": exp, "title": "a\0" }),
        json!({ "sub": "ada", "exp": exp, "title": "x".repeat(65) }),
        json!({ "sub": "ada", "exp": exp, "title_weight": 1_001 }),
        json!({ "sub": "ada", "exp": exp, "title_weight": -1 }),
    ]
    .iter()
    .map(|claims| signed(&site, SECRET, claims))
    .collect();
    bad.push(signed(
        &site,
        "another secret, just as long as ours",
        &json!({ "sub": "ada", "exp": exp }),
    ));
    // {"alg":"none"}.{"sub":"ada","exp":9999999999}.
    bad.push(
        site.with_header("Bearer eyJhbGciOiJub25lIn0.eyJzdWIiOiJhZGEiLCJleHAiOjk5OTk5OTk5OTl9."),
    );
    bad.extend(["Bearer", "Basic YWRh", ""].map(|header| site.with_header(header)));
    for client in bad {
        assert_eq!(
            client.refused(front_page()).await,
            Refused::new(Code::Unauthenticated, "TOKEN_INVALID")
        );
    }
    assert_eq!(
        site.refused(article("A", &[])).await,
        Refused::new(Code::Unauthenticated, "TOKEN_MISSING")
    );

    let odd_role = signed(&site, SECRET, &json!({ "sub": "ada", "exp": exp, "role": ["admin"] }));
    odd_role.post(article("A", &[])).await;
    assert_eq!(
        odd_role.refused(game("g")).await,
        Refused::new(Code::PermissionDenied, "ROLE_REQUIRED")
    );
}

#[tokio::test]
async fn a_token_that_was_accepted_still_expires() {
    let site = Site::start().await;
    let brief = signed(&site, SECRET, &json!({ "sub": "ada", "exp": get_current_timestamp() + 8 }));
    brief.call(front_page()).await;
    eventually("it expires", async || brief.try_call(front_page()).await.is_err()).await;
    assert_eq!(
        brief.refused(front_page()).await,
        Refused::new(Code::Unauthenticated, "TOKEN_EXPIRED")
    );
}

#[tokio::test]
async fn a_repeated_request_id_gets_the_first_result_through_any_replica() {
    let site = Site::start().await;
    let other = site.stores.replica().await;
    site.admin().call(game("g")).await;
    let request_id = || "once".to_owned();
    let post = v1::PostArticleRequest { request_id: request_id(), ..article("A", &[]) };
    let say = v1::PostCommentRequest { request_id: request_id(), ..review("g", 5) };
    let look = v1::RecordViewRequest { request_id: request_id(), ..view("g", 1) };
    let all = async |user: Client| {
        tokio::join!(user.call(post.clone()), user.call(say.clone()), user.call(look.clone()))
    };

    let mut results =
        join_all([&*site.services, &*other].repeat(5).iter().map(|it| all(it.user("ada")))).await;
    let bobs = all(site.user("bob")).await;
    site.age_to(Aging::Expired).await;
    results.push(all(site.user("ada")).await);
    assert!(results.iter().all(|result| *result == results[0] && *result != bobs));
    let game = site.game("g").await;
    assert_eq!(
        (
            site.call(front_page()).await.total_size,
            game.rating.unwrap().comment_count,
            game.popularity
        ),
        (2, 2, 2)
    );
    let lives = site.stores.redis.survey(":request:", "TTL").await;
    assert!(
        lives.len() == 6 && lives.iter().all(|(_, ttl)| (3_400..=3_600).contains(ttl)),
        "{lives:?}"
    );
}

#[tokio::test]
async fn a_read_through_one_replica_sees_a_write_through_another_at_once() {
    let site = Site::start().await;
    let other = site.stores.replica().await;
    let id = site.user("ada").post(article("A", &[])).await;
    let votes = async {
        for (voter, votes) in crowd(&site, 200).iter().zip(2..) {
            voter.call(vote(id, Vote::Up)).await;
            assert_eq!(other.page(front_page()).await[0].votes, votes);
        }
    };
    // With other readers always in flight, sharing a fetch that began too early would show.
    let readers =
        stream::repeat(()).for_each_concurrent(8, async |()| drop(other.page(front_page()).await));
    tokio::select! { () = votes => {}, () = readers => {} }
}

#[tokio::test]
async fn an_outage_has_a_retry_delay_and_keeps_its_cause_for_the_log() {
    let site = Site::start().await;
    site.stores.to_postgres.set_cut(true);
    let status = site.try_call(get_game("cold")).await.unwrap_err();
    assert_eq!((status.code(), status.message()), (Code::Unavailable, "storage is unavailable"));
    assert!(status.get_details_retry_info().unwrap().retry_delay.is_some());
    assert_eq!(status.get_details_error_info().unwrap().domain, "plaudit");
}

#[tokio::test]
async fn a_call_that_outlasts_its_deadline_says_so() {
    let site = Site::start().await;
    let _held = site.stores.to_postgres.trap_reply("FROM games");
    // tonic's client would end the call by its own timer.
    let mut client = bare_connection(&site).await;
    let request = bare_request::<v1::GetGameRequest>().header("grpc-timeout", "200m");
    let (response, mut body) = client.send_request(request.body(()).unwrap(), false).unwrap();
    body.send_data(b"\0\0\0\0\x03\x0a\x01g"[..].into(), true).unwrap();
    let status = tonic::Status::from_header_map(response.await.unwrap().headers()).unwrap();
    assert_eq!(Refused::from(status), Refused::new(Code::DeadlineExceeded, "DEADLINE_EXCEEDED"));
}

#[tokio::test]
async fn a_reply_is_compressed_if_its_request_was() {
    let site = Site::start().await;
    site.user("ada").post(article("A", &[])).await;
    let mut plain = v1::ranking_service_client::RankingServiceClient::new(site.channel.clone())
        .accept_compressed(Gzip);
    let compressed = plain.clone().send_compressed(Gzip).list_articles(front_page()).await.unwrap();
    let plain = plain.list_articles(front_page()).await.unwrap();
    assert_eq!(compressed.metadata().get("grpc-encoding").unwrap(), "gzip");
    assert_eq!(plain.metadata().get("grpc-encoding"), None);
    assert_eq!(compressed.into_inner(), plain.into_inner());
}

#[tokio::test]
async fn health_follows_redis() {
    let mut site = Site::with(Options::single()).await;
    let health = HealthClient::new(site.channel.clone());
    let is = async |expected| {
        let request = HealthCheckRequest { service: "plaudit.v1.ArticleService".into() };
        health.clone().check(request).await.unwrap().into_inner().status() == expected
    };
    assert!(is(ServingStatus::Serving).await);
    site.stores.redis.kill(0);
    eventually("it is not serving", async || is(ServingStatus::NotServing).await).await;
    site.stores.redis.restart(0).await;
    eventually("it is serving again", async || is(ServingStatus::Serving).await).await;
}

/// The services that one version of reflection lists.
macro_rules! reflect {
    ($version:ident, $client:expr) => {{
        use tonic_reflection::pb::$version::{
            ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
            server_reflection_request::MessageRequest, server_reflection_response::MessageResponse,
        };
        let message_request = Some(MessageRequest::ListServices(String::new()));
        let request =
            stream::iter([ServerReflectionRequest { host: String::new(), message_request }]);
        let answers =
            ServerReflectionClient::new($client.channel).server_reflection_info(request).await;
        let answer = answers.unwrap().into_inner().message().await.unwrap().unwrap();
        let Some(MessageResponse::ListServicesResponse(list)) = answer.message_response else {
            panic!()
        };
        let names =
            list.service.iter().filter_map(|service| service.name.strip_prefix("plaudit.v1."));
        names.collect::<Vec<_>>().join(" ")
    }};
}

#[tokio::test]
async fn every_target_has_reflection_and_health_for_its_own_services() {
    let stores = Stores::start(Options::default()).await;
    let targets = [
        ("articles", "ArticleService"),
        ("groups", "RankingService GroupService"),
        ("comments", "CommentService RatingService"),
        ("games", "GameService ShelfService"),
        ("writeback", "WritebackService AccountService"),
    ];
    // They all start at once on an empty database, so they also race to migrate it.
    let nodes = join_all(targets.map(|(target, _)| stores.node(PLAUDIT, target))).await;
    for (node, (_, services)) in nodes.iter().zip(targets) {
        assert_eq!(reflect!(v1, node.client()), services);
        assert_eq!(reflect!(v1alpha, node.client()), services);
        assert_eq!(node.client().health("").await, Some(ServingStatus::Serving));
    }

    let id = nodes[0].client().user("ada").post(article("A", &["rust"])).await;
    assert_eq!(ids!(nodes[1].client().page(ranking("rust", ArticleOrder::New)).await), [id]);
    assert_eq!(nodes[1].client().refused(get_article(id)).await.code, Code::Unimplemented);

    let behind_a_proxy = stores.node_with(PLAUDIT, "games", &[("REFLECT_ALL", "true")]).await;
    let listed = reflect!(v1, behind_a_proxy.client());
    assert!(targets.iter().flat_map(|it| it.1.split(' ')).all(|service| listed.contains(service)));
}
