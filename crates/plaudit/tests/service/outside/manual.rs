//! The grpcurl lines of the README, of the docs and of `plaudit dev`'s greeting.

use std::fs;

use super::{repository, shell};
use crate::{
    prelude::*,
    program::{start_dev, stop_dev},
};

/// Each page's shell blocks that call grpcurl, as one script.
fn scripts() -> Vec<String> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = [repository().join("README.md")].into_iter().chain(docs);
    let script = |page: String| {
        let blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        let script: String = blocks.filter(|block| block.contains("grpcurl -")).collect();
        assert_eq!(script.matches("grpcurl -").count(), page.matches("grpcurl -").count());
        script
    };
    let pages = pages.filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages
        .map(|path| script(fs::read_to_string(path).unwrap()))
        .filter(|it| !it.is_empty())
        .collect()
}

#[tokio::test]
#[ignore = "needs other programs; `scripts/test-outside` runs it"]
async fn every_grpcurl_line_works_as_written() {
    let (dir, port) = (tempfile::tempdir().unwrap(), reserve_port());
    let (dev, _) = start_dev(dir.path(), port, &[]).await;
    let scripts = scripts();
    assert!(scripts.len() >= 3);
    for (n, script) in scripts.iter().enumerate() {
        let script = script
            .replace("127.0.0.1:50051", &format!("127.0.0.1:{port}"))
            .replace("target/release/plaudit", PLAUDIT)
            .replace("scripts/compose exec -T articles plaudit", PLAUDIT);
        let output = shell(dir.path(), &script).await;
        assert!(
            n > 0 || output.matches(r#""votes": "2""#).count() == 2,
            "the README gave {output}"
        );
    }
    stop_dev(dev, dir.path()).await;

    let (dev, greeting) = start_dev(dir.path(), port, &[]).await;
    let lines: Vec<_> = greeting.lines().filter(|line| line.starts_with("grpcurl")).collect();
    let output = shell(dir.path(), &lines.join("\n")).await;
    assert!(output.contains("plaudit.v1.ShelfService") && output.contains("VOTE_UP"), "{output}");
    stop_dev(dev, dir.path()).await;
}
