//! Posts, votes, pages, comments, watches a rating and reads an error's reason.
//!
//! From the repository, with `scripts/run` serving:
//!
//! ```sh
//! cargo run -p plaudit-api --example tour 127.0.0.1:50051 \
//!   "$(target/release/plaudit token --user admin --role admin)"
//! ```

use plaudit_api::v1::{
    self, article_service_client::ArticleServiceClient,
    comment_service_client::CommentServiceClient, game_service_client::GameServiceClient,
    ranking_service_client::RankingServiceClient, rating_service_client::RatingServiceClient,
};
use tonic::{Request, metadata::AsciiMetadataValue, transport::Endpoint};
use tonic_types::StatusExt;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, address, admin_token] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give an address and an admin's token".into());
    };
    let channel = Endpoint::try_from(format!("http://{address}"))?.connect().await?;
    let token: AsciiMetadataValue = format!("Bearer {admin_token}").parse()?;
    let signed_in = |mut request: Request<()>| {
        request.metadata_mut().insert("authorization", token.clone());
        Ok(request)
    };
    let mut articles = ArticleServiceClient::with_interceptor(channel.clone(), signed_in);

    let mut article_id = 0;
    for title in ["One", "Two", "Three"] {
        let (title, text, groups) = (title.into(), "Hello".into(), vec!["rust".into()]);
        let post = v1::PostArticleRequest { title, text, groups, ..Default::default() };
        article_id = articles.post_article(post).await?.into_inner().article.unwrap_or_default().id;
    }
    let vote = v1::VoteArticleRequest { article_id, vote: v1::Vote::Down.into() };
    println!("Votes: {}", articles.vote_article(vote).await?.get_ref().votes);

    let mut request =
        v1::ListArticlesRequest { group: "rust".into(), page_size: 2, ..Default::default() };
    loop {
        let mut rankings = RankingServiceClient::new(channel.clone());
        let page = rankings.list_articles(request.clone()).await?.into_inner();
        let titles: Vec<_> = page.articles.into_iter().map(|article| article.title).collect();
        println!("Page: {}", titles.join(", "));
        if page.next_page_token.is_empty() {
            break;
        }
        request.page_token = page.next_page_token;
    }

    let game_id = format!("rust-{article_id}");
    let game = v1::UpsertGameRequest { game_id: game_id.clone(), ..Default::default() };
    GameServiceClient::with_interceptor(channel.clone(), signed_in).upsert_game(game).await?;
    let watch = v1::WatchRatingRequest { game_id: game_id.clone() };
    let mut ratings = RatingServiceClient::new(channel.clone()).watch_rating(watch).await?;
    let mut next_rating = async || {
        let update = ratings.get_mut().message().await;
        update.map(|update| update.and_then(|update| update.rating).unwrap_or_default())
    };
    println!("Ratings: {}", next_rating().await?.rating_count);
    let review = v1::PostCommentRequest {
        game_id,
        text: "Good".into(),
        stars: Some(4),
        ..Default::default()
    };
    CommentServiceClient::with_interceptor(channel.clone(), signed_in).post_comment(review).await?;
    println!("Average: {:.1}", next_rating().await?.average());

    if let Err(status) = ArticleServiceClient::new(channel).vote_article(vote).await {
        println!("Refused: {}", status.get_details_error_info().ok_or("no ErrorInfo")?.reason);
    }
    Ok(())
}
