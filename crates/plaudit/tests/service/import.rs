//! `plaudit import`.

use std::fmt::Write;

use crate::prelude::*;

async fn import(
    site: &Site,
    kind: &str,
    file: impl AsRef<[u8]>,
    options: &str,
) -> Result<String, String> {
    std::fs::write(site.stores.dir().join("file"), file).unwrap();
    site.stores.run(PLAUDIT, format!("import {kind} file {options}").trim()).await
}

const ARTICLES: &str = "\
id,title,link,text,groups,create_time,upvotes,downvotes
a,\"Old, but \"\"popular\"\"\",https://a.example/,,News,1376564734,3650,1226
b,Newer,https://a.example/,\"Two\nlines\",\"news|rust\",1376651134,5,0
";

#[tokio::test]
async fn an_article_keeps_its_date_and_votes_and_a_second_run_adds_nothing() {
    at_every_age(async |site| {
        assert_eq!(site.page(front_page()).await, []);
        let report = import(site, "articles", ARTICLES, "--dry-run").await.unwrap();
        assert_eq!(
            (&*report, site.page(front_page()).await),
            ("Would import 2 articles; 0 were there already; 0 refused.\n", vec![])
        );
        import(site, "articles", ARTICLES, "").await.unwrap();
        site.age().await;
        assert_eq!(
            import(site, "articles", ARTICLES, "").await.unwrap(),
            "Imported 0 articles; 2 were there already; 0 refused.\n"
        );

        let [old, newer] = &site.scroll(ranking("news", ArticleOrder::Score), 25).await[..] else {
            panic!()
        };
        assert_eq!(
            (old.score, old.upvotes, old.create_time.unwrap().seconds),
            (1_377_611_902, 3_650, 1_376_564_734)
        );
        assert!(old.author.starts_with("anonymous-") && old.author != newer.author);
        assert_eq!(site.article(newer.id).await.text, "Two\nlines");
        let bob = site.user("bob");
        assert_eq!(bob.refused(vote(old.id, Vote::Up)).await.reason, "VOTING_CLOSED");
        bob.post(v1::PostArticleRequest { link: old.link.clone(), ..article("Again", &[]) }).await;
        site.verify().await;
    })
    .await;
}

#[tokio::test]
async fn a_file_gives_the_same_articles_however_it_was_saved() {
    let site = Site::start().await;
    let with = |separator: &str| {
        ARTICLES.replace(',', separator).replace(&format!("Old{separator}"), "Old,")
    };
    let (header, rows) = ARTICLES.split_once('\n').unwrap();
    let utf16 = "\u{feff}"
        .encode_utf16()
        .chain(with("\t").encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let json = r#"{"id": "a", "title": "Old, but \"popular\"", "link": "https://a.example/", "text": null, "groups": ["News"], "createTime": "2013-08-15T11:05:34Z", "upvotes": 3650, "votes": 2424}

{"id": "b", "title": "Newer", "link": "https://a.example/", "text": "Two\nlines", "groups": ["news", "rust"], "createTime": 1376651134000, "votes": 5}"#;
    let texts = [
        ARTICLES.to_owned(),
        format!("\u{feff}{}", ARTICLES.replace('\n', "\r\n")),
        with(";"),
        format!("sep=;\n{}", with(";").replace("3650", "3.650")),
        format!("{}\n{rows}", header.to_uppercase().replace('_', " ")),
        format!("Title\nExported on Monday, by hand,,,,,,\n\n{header}\n,,,,,,,\n\n{rows}\n\n"),
        ARTICLES
            .replace("1376564734", "2013-08-15 13:05:34+02:00")
            .replace("1376651134", "1376651134000"),
        format!("{header}\n\u{feff}{ARTICLES}"),
        ARTICLES.replace(",,News", ",\\N,{News}").replace("news|rust", "{news,rust}"),
        json.to_owned(),
    ];
    let mut results = Vec::new();
    for file in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        import(&site, "articles", file, "").await.unwrap();
        results.push(site.sql("SELECT author, title, link, text, groups, create_time, upvotes, downvotes FROM articles ORDER BY 2").await);
        site.rewrite("TRUNCATE articles, article_groups, groups, list_sizes").await;
    }
    assert!(
        results[0].len() == 2 && results.iter().all(|result| *result == results[0]),
        "{results:#?}"
    );
}

/// A kind, a file, options, and what the report must say.
const UNCLEAR: &[(&str, &[u8], &str, &str)] = &[
    (
        "articles",
        b"headline,url\nA,https://a.example\n",
        "",
        r#"--map title=COLUMN; the columns are "headline", "url""#,
    ),
    (
        "articles",
        b"title,url\nA,https://a.example\n",
        "--map link=address",
        r#"no column "address" for link"#,
    ),
    (
        "articles",
        b"title,text\nA,B\n",
        "--set score=1",
        r#"no field "score"; the fields are id, title"#,
    ),
    ("articles", b"title,text,text\nA,B,C\n", "", r#"several columns are called "text""#),
    (
        "articles",
        b"title,text,create_time\nA,B,01/02/2013\n",
        "",
        r#"line 2: create_time "01/02/2013" is not an ISO date"#,
    ),
    ("articles", b"title,text\r\n\r\nA,B,C\r\n", "", "line 3: it has 3 cells and the header has 2"),
    ("articles", b"title,text\nA,caf\xe9\n", "", "line 2: it is not UTF-8"),
    ("articles", b"title,link\nA,javascript:x\n", "", "line 2: link must be an http or https URL"),
    (
        "articles",
        b"title,text,upvotes,downvotes,votes\nA,B,5,1,9\n",
        "",
        "line 2: votes is not upvotes minus downvotes",
    ),
    ("articles", br#"[{"title": "A"}]"#, "", "JSON array"),
    (
        "comments",
        b"game_id\ttext\ng\t\"Best ever\ng\tBad\n",
        "",
        "line 2: a quotation mark opens a cell",
    ),
    (
        "comments",
        b"game_id\ttext\ng\t\"Great\" game\n",
        "",
        "line 2: a quotation mark opens a cell",
    ),
    ("comments", b"id,parent_id,game_id,text\n0,,g,A\n1,0,g,B\n", "", "a row has the id 0"),
    (
        "articles",
        b"{\"title\":\"A\",\"text\":\"B\"}\n{\"create_time\":1}",
        "",
        r#"line 1: create_time "" is empty"#,
    ),
    (
        "comments",
        b"game_id,text,stars\ng,Great\nreally,5\n",
        "",
        "line 3: it has 2 cells and the header has 3",
    ),
    ("comments", b"game_id,text,author\ng,A,NULL\n", "", "could be a name or stand for none"),
    ("articles", b"title;text;groups\nA;B;{a,\"b c\"}\n", "", "is not a plain list"),
    ("articles", b"title,text,groups\nA,B,{NULL}\n", "", "is not a plain list"),
    ("comments", b"game_id,text\n730.0,A\n", "", "saved with a point"),
    ("comments", b"game_id, text\ng, \"A\"\n", "", "has a space before it"),
    ("articles", b"\n", "", "the file is empty"),
    ("comments", b"game_id,text,stars\ng,Good,1\ng,Bad,0\n", "", "stars has only 0 and 1"),
    (
        "comments",
        b"game_id,text,stars\ng,Good,4.5\n",
        "",
        r#"line 2: stars "4.5" is not a whole number"#,
    ),
    ("games", b"id,recommend_weight\ng,-1\n", "", "line 2: recommend_weight must not be negative"),
];

#[tokio::test]
async fn what_cannot_be_read_for_sure_is_named() {
    let site = Site::start().await;
    for (kind, file, options, cause) in UNCLEAR {
        let report = import(&site, kind, file, options).await.unwrap_err();
        assert!(report.contains(cause), "{report}");
    }
    assert_eq!(
        site.sql("SELECT count(*) FROM articles UNION ALL SELECT count(*) FROM games").await,
        ["0", "0"]
    );
}

#[tokio::test]
async fn what_stars_mean_is_judged_from_the_whole_file() {
    let site = Site::start().await;
    let first = ["g,Unrated,\n", "g,Good,1\n"].map(|row| row.repeat(12_500)).concat();
    let sorted = |last| format!("game_id,text,stars\n{first}g,Last,{last}\n");
    let report = import(&site, "comments", sorted(0), "").await.unwrap_err();
    assert!(report.contains("stars has only 0 and 1"), "{report}");
    assert_eq!(site.sql("SELECT count(*) FROM games").await, ["0"]);
    let report = import(&site, "comments", sorted(2), "--dry-run").await.unwrap();
    assert!(report.starts_with("Would import 25001 comments"), "{report}");
}

#[tokio::test]
async fn ids_that_differ_only_in_spelling_or_game_are_different_rows() {
    let site = Site::start().await;
    let file = "id,game_id,text\n7,g,A\n07,g,B\n+7,g,C\n8,g,D\n7,h,E\n";
    import(&site, "comments", file, "").await.unwrap();
    assert_eq!(site.sql("SELECT count(DISTINCT author) FROM comments").await, ["5"]);
}

#[tokio::test]
async fn options_say_how_to_read_the_rest() {
    let site = Site::start().await;
    let options = "--map link=url --set author=ada --time-format %d/%m/%Y";
    import(
        &site,
        "articles",
        "url, title, create_time, votes\nhttps://a.example, A, 01/02/2013, -3\n",
        options,
    )
    .await
    .unwrap();
    assert_eq!(
        site.sql("SELECT title, author, micros(create_time), votes FROM articles").await,
        ["A|ada|1359676800000000|-3"]
    );
}

#[tokio::test]
async fn replies_are_threaded_wherever_they_stand_and_refused_rows_are_reported_by_line() {
    let file = "\
id,parent_id,game_id,author,text,stars,likes,create_time
3,2,g,eve,Answer to the answer,,-4,2020-01-03
2,1.0,g,bob,\"An\nanswer\",,2,2020-01-02
4,9,g,bob,Orphan,,,2020-01-02
1,,g,ada,Later review,false,7,2020-01-01
5,,g,ada,Earlier review,TRUE,,2019-01-01
6,,g,bob, ,3,,2020-01-01
7,1,g,bob,Stars on a reply,3,,2020-01-01
1,,g,ada,Another with the same id,,,2020-01-01
";
    at_every_age(async |site| {
        for summary in [
            "Imported 4 comments; 0 were there already; 4 refused.",
            "Imported 0 comments; 4 were there already; 4 refused.",
        ] {
            let report = import(site, "comments", file, "").await.unwrap_err();
            for text in [
                summary,
                "line 5: parent_id names no comment",
                "line 8: text must not be blank",
                "line 9: stars must be unset",
                "line 10: its id was imported",
            ] {
                assert!(report.contains(text), "{report}");
            }
            site.age().await;
        }
        let top = site.page(comments("g", CommentOrder::Hot)).await.remove(0);
        assert_eq!(
            (&*top.text, top.stars, top.like_count, top.reply_count),
            ("Later review", Some(1), 7, 2)
        );
        let thread = site.page(replies("g", top.id)).await;
        assert_eq!(
            thread.iter().map(|it| (&*it.author, &*it.reply_to, it.like_count)).collect::<Vec<_>>(),
            [("bob", "ada", 2), ("eve", "bob", 0)]
        );
        let rating = site.rating("g").await;
        assert_eq!((rating.average, rating.recent_count, rating.comment_count), (Some(1.0), 0, 2));

        assert_eq!(site.user("bob").call(like("g", top.id, true)).await.like_count, 8);
        import(site, "comments", "id,parent_id,game_id,text\n8,3,g,From a later file\n", "")
            .await
            .unwrap();
        assert_eq!(site.comment("g", top.id).await.reply_count, 3);
        site.verify().await;
    })
    .await;
}

#[tokio::test]
async fn games_are_created_or_filled_in() {
    let site = Site::start().await;
    site.admin().call(v1::UpsertGameRequest { recommend_weight: Some(3), ..game("old") }).await;
    let file =
        "id\ttitle\tpopularity\tcomments_locked\nold\tRenamed\t3,000,000\t\nnew\tNew\t\tyes\n";
    assert_eq!(
        import(&site, "games", file, "").await.unwrap(),
        "Imported 2 games; 0 were there already; 0 refused.\n"
    );
    site.user("ada").call(view("old", 1)).await;
    assert_eq!(
        import(&site, "games", file, "").await.unwrap(),
        "Imported 0 games; 2 were there already; 0 refused.\n"
    );
    let old = site.game("old").await;
    assert_eq!((&*old.title, old.recommend_weight, old.popularity), ("Renamed", 3, 3_000_001));
    let refusal = import(&site, "comments", "game_id,text\nnew,Words\n", "").await.unwrap_err();
    assert!(refusal.contains("line 2: the game's comments and ratings are locked"), "{refusal}");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_import_that_is_killed_beside_live_writes_is_finished_by_running_it_again() {
    let site = Site::start().await;
    let (top, users) = (game_with_comments(&site, 1).await[0], crowd(&site, 50));
    // Rows with no ID and the same content are still different comments.
    let file = (0..3_000).fold("game_id,text,stars\n".to_owned(), |mut file, n| {
        writeln!(file, "g,Good {},true", n % 10).unwrap();
        file
    });
    let count = async || site.rating("g").await.comment_count;
    tokio::select! {
        report = import(&site, "comments", &file, "") => drop(report),
        () = eventually("it is under way", async || count().await > 300) => {}
    }

    let likes = join_all(users.iter().map(|user| user.call(like("g", top, true))));
    tokio::join!(import(&site, "comments", &file, ""), likes).0.unwrap();
    let rating = site.rating("g").await;
    assert_eq!(
        (rating.comment_count, rating.rating_count, site.comment("g", top).await.like_count),
        (3_001, 3_000, 50)
    );
    site.verify().await;
}
