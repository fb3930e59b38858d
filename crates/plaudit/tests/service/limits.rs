//! Rate limits.

use plaudit_server::RateLimits;
use tonic_types::StatusExt;

use crate::prelude::*;

fn limited() -> Refused {
    Refused::new(Code::ResourceExhausted, "RATE_LIMITED")
}

#[tokio::test]
async fn posts_and_comments_are_limited_across_replicas_and_partitions() {
    let site = Site::with(Options {
        rate_limits: "posts=3/1h,comments=5/1h,accounts=1/1h",
        game_partitions: Some(16),
        ..Options::default()
    })
    .await;
    let (other, admin) = (site.stores.replica().await, site.admin());
    let games: Vec<_> = (0..40).map(|n| format!("game-{n}")).collect();
    join_all(games.iter().map(|id| admin.call(game(id)))).await;
    let ada = [site.user("ada"), other.user("ada")];
    let first = v1::PostArticleRequest { request_id: "first".into(), ..article("A", &[]) };
    let id = ada[0].post(first.clone()).await;

    let posts = join_all((0..10).map(|n| ada[n % 2].try_call(article("A", &[])))).await;
    let said =
        join_all(games.iter().enumerate().map(|(n, id)| ada[n % 2].try_call(comment(id, "Words"))))
            .await;
    assert_eq!((posts.iter().flatten().count(), said.iter().flatten().count()), (2, 5));
    let status = posts.into_iter().find_map(Result::err).unwrap();
    let wait = status.get_details_retry_info().unwrap().retry_delay.unwrap();
    assert!((1_100..=1_200).contains(&wait.as_secs()), "{wait:?}");
    assert_eq!(Refused::from(status), limited());

    assert_eq!(ada[1].post(first).await, id, "a retry is not a new post");
    for (n, game) in games[..5].iter().enumerate() {
        let (eve, post) = (
            site.user("eve"),
            v1::PostCommentRequest { request_id: n.to_string(), ..comment(game, "Words") },
        );
        let first = eve.try_call(post.clone()).await.map_err(Refused::from);
        assert_eq!(eve.try_call(post).await.map_err(Refused::from), first);
    }
    let export = async |_| {
        ada[0].first(v1::ExportAccountRequest::default()).await.map_err(Refused::from).err()
    };
    assert_eq!(
        join_all((0..2).map(export)).await.into_iter().flatten().collect::<Vec<_>>(),
        [limited()]
    );
    ada[0].call(vote(id, Vote::Down)).await;
    site.user("bob").post(article("B", &[])).await;
    join_all((0..5).map(|_| admin.post(article("C", &[])))).await;
    assert_eq!(site.call(front_page()).await.total_size, 9);
}

async fn until_refused(user: &Client, request: impl Rpc) -> tonic::Status {
    for _ in 0..20 {
        if let Err(status) = user.try_call(request.clone()).await {
            return status;
        }
    }
    panic!("no call was refused");
}

#[tokio::test]
async fn a_limited_user_may_go_on_after_the_delay_that_they_were_told() {
    let site =
        Site::with(Options { rate_limits: "posts=1/2s,actions=2/4s", ..Options::default() }).await;
    let (id, ada, bob) =
        (site.admin().post(article("A", &[])).await, site.user("ada"), site.user("bob"));
    let wait_out = async |status: tonic::Status| {
        tokio::time::sleep(status.get_details_retry_info().unwrap().retry_delay.unwrap()).await;
    };
    let refusal = until_refused(&bob, vote(id, Vote::Up)).await;
    bob.call(front_page()).await;
    wait_out(refusal).await;
    bob.call(vote(id, Vote::Down)).await;

    wait_out(until_refused(&ada, article("B", &[])).await).await;
    tokio::time::sleep(Duration::from_millis(100)).await;
    ada.post(article("C", &[])).await;
}

#[tokio::test]
async fn the_program_limits_by_default_and_votes_cost_redis_nothing_more() {
    let stores = Stores::start(Options::default()).await;
    let mut variables = stores.variables();
    variables.retain(|(name, _)| name != "PLAUDIT_RATE_LIMITS");
    let node = Node::start(PLAUDIT.as_ref(), "articles", variables, stores.dir()).await;
    let (id, bob) =
        (node.client().admin().post(article("A", &[])).await, node.client().user("bob"));

    assert!(RateLimits::DEFAULT.contains("actions=300/1m"));
    let votes = join_all((0..1_000).map(|_| bob.try_call(vote(id, Vote::Up)))).await;
    assert!((300..600).contains(&votes.iter().flatten().count()));
    assert!(
        votes.into_iter().filter_map(Result::err).all(|status| Refused::from(status) == limited())
    );
    assert_eq!(stores.redis.mentions("quota").await, [""; 0]);
}
