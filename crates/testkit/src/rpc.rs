//! Every call of the API, by its request.

use plaudit_api::v1;

/// The request of one call.
pub trait Rpc: prost::Message + Clone + std::fmt::Debug + 'static {
    /// What it is answered with.
    type Response: prost::Message + Default + PartialEq + std::fmt::Debug + 'static;
    /// The call's path.
    const PATH: &'static str;
}

/// The request of a call that lists.
pub trait ListRpc: Rpc {
    /// What it lists.
    type Item: Clone + PartialEq + std::fmt::Debug;
    /// The same request for another page.
    #[must_use]
    fn paged(&self, size: i32, token: &str, page: i32) -> Self;
    /// The items, `next_page_token` and `total_size` of a response.
    fn unpack(response: Self::Response) -> (Vec<Self::Item>, String, i64);
}

macro_rules! rpcs {
    ($($service:ident { $($method:ident: $request:ident => $response:ident $([$items:ident: $item:ident])?,)* })*) => {$($(
        impl Rpc for v1::$request {
            type Response = v1::$response;
            const PATH: &'static str = concat!("/plaudit.v1.", stringify!($service), "/", stringify!($method));
        }

        $(impl ListRpc for v1::$request {
            type Item = v1::$item;

            #[allow(clippy::needless_update, reason = "most requests have other fields")]
            fn paged(&self, page_size: i32, token: &str, page: i32) -> Self {
                Self { page_size, page_token: token.to_owned(), page, ..self.clone() }
            }

            fn unpack(response: Self::Response) -> (Vec<Self::Item>, String, i64) {
                (response.$items, response.next_page_token, response.total_size)
            }
        })?
    )*)*};
}

rpcs! {
    AccountService {
        ExportAccount: ExportAccountRequest => ExportAccountResponse,
        EraseAccount: EraseAccountRequest => EraseAccountResponse,
    }
    ArticleService {
        PostArticle: PostArticleRequest => PostArticleResponse,
        GetArticle: GetArticleRequest => GetArticleResponse,
        BatchGetArticles: BatchGetArticlesRequest => BatchGetArticlesResponse,
        UpdateArticle: UpdateArticleRequest => UpdateArticleResponse,
        DeleteArticle: DeleteArticleRequest => DeleteArticleResponse,
        VoteArticle: VoteArticleRequest => VoteArticleResponse,
    }
    CommentService {
        PostComment: PostCommentRequest => PostCommentResponse,
        GetComment: GetCommentRequest => GetCommentResponse,
        UpdateComment: UpdateCommentRequest => UpdateCommentResponse,
        DeleteComment: DeleteCommentRequest => DeleteCommentResponse,
        LikeComment: LikeCommentRequest => LikeCommentResponse,
        PinComment: PinCommentRequest => PinCommentResponse,
        ListComments: ListCommentsRequest => ListCommentsResponse [comments: Comment],
        ListReplies: ListRepliesRequest => ListRepliesResponse [comments: Comment],
        ListUserComments: ListUserCommentsRequest => ListUserCommentsResponse [comments: Comment],
    }
    GameService {
        UpsertGame: UpsertGameRequest => UpsertGameResponse,
        GetGame: GetGameRequest => GetGameResponse,
        BatchGetGames: BatchGetGamesRequest => BatchGetGamesResponse,
        RecordView: RecordViewRequest => RecordViewResponse,
        ListGames: ListGamesRequest => ListGamesResponse [games: Game],
    }
    ShelfService {
        SetShelf: SetShelfRequest => SetShelfResponse,
        ListShelf: ListShelfRequest => ListShelfResponse [games: Game],
        GetProfile: GetProfileRequest => GetProfileResponse,
    }
    GroupService {
        UpdateArticleGroups: UpdateArticleGroupsRequest => UpdateArticleGroupsResponse,
        ListGroups: ListGroupsRequest => ListGroupsResponse [groups: Group],
    }
    RankingService {
        ListArticles: ListArticlesRequest => ListArticlesResponse [articles: Article],
        WatchRanking: WatchRankingRequest => WatchRankingResponse,
    }
    RatingService {
        RateGame: RateGameRequest => RateGameResponse,
        ClearRating: ClearRatingRequest => ClearRatingResponse,
        GetRating: GetRatingRequest => GetRatingResponse,
        BatchGetRatings: BatchGetRatingsRequest => BatchGetRatingsResponse,
        WatchRating: WatchRatingRequest => WatchRatingResponse,
    }
    WritebackService {
        Flush: FlushRequest => FlushResponse,
        GetStatus: GetStatusRequest => GetStatusResponse,
    }
}
