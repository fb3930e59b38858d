//! The example clients, and a stock one with the published retry policy.

use std::path::Path;

use super::shell;
use crate::prelude::*;

const TOUR: &str = "\
Votes: -1
Page: Two, One
Page: Three
Ratings: 0
Average: 4.0
Refused: TOKEN_MISSING
";

/// Generates the Python package into the current folder, and puts that on the path.
const PYTHON: &str = "python -m grpc_tools.protoc -I $REPO/proto --python_out=. --grpc_python_out=. \
    $REPO/proto/plaudit/v1/*.proto; PYTHONPATH=. python";

async fn admin_token(stores: &Stores) -> String {
    stores.run(PLAUDIT, "token --user admin --role admin").await.unwrap().trim().to_owned()
}

#[tokio::test]
#[ignore = "needs other programs; `scripts/test-outside` runs it"]
async fn both_examples_take_the_tour() {
    let stores = Stores::start(Options::default()).await;
    let node = stores.node(PLAUDIT, "all").await;
    let args = format!("127.0.0.1:{} {}", node.client().port, admin_token(&stores).await);
    let rust = Path::new(PLAUDIT).with_file_name("examples/tour").display().to_string();
    for example in [rust, format!("{PYTHON} $REPO/examples/python/tour.py")] {
        assert_eq!(shell(stores.dir(), &format!("{example} {args}")).await, TOUR);
    }
}

#[tokio::test]
#[ignore = "needs other programs; `scripts/test-outside` runs it"]
async fn restarting_the_replicas_one_by_one_under_load_fails_no_call() {
    let site = Site::start().await;
    let (stores, mut replicas) = (&site.stores, Vec::new());
    for _ in 0..3 {
        let settings = [("MAX_CONNECTION_AGE", "2s"), ("DRAIN_DELAY", "200ms")];
        replicas.push(stores.node_with(PLAUDIT, "articles", &settings).await);
    }
    let addresses = replicas.iter().map(|replica| format!("127.0.0.1:{}", replica.client().port));
    let load = format!(
        "{PYTHON} $REPO/crates/plaudit/tests/service/outside/steady_votes.py ipv4:{} {} \
         $REPO/proto/retry-policy.json",
        addresses.collect::<Vec<_>>().join(","),
        admin_token(stores).await,
    );
    let total = async || site.call(front_page()).await.total_size;

    let (posted, ()) = tokio::join!(shell(stores.dir(), &load), async {
        for replica in [0, 1, 2].repeat(3) {
            let before = total().await;
            eventually("the load goes on", async || total().await >= before + 500).await;
            assert!(replicas[replica].stop().await);
            replicas[replica].restart().await;
        }
        std::fs::write(stores.dir().join("stop"), "").unwrap();
    });
    assert_eq!(posted.trim().parse(), Ok(total().await), "each was posted once");
    site.verify().await;
}
