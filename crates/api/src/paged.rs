use crate::v1;

/// A request for a page of a list.
pub trait Paged {
    /// Its `page_size`, `page_token` and `page`.
    fn paging(&self) -> (i32, &str, i32);
}

macro_rules! paged {
    ($($request:ident),*) => {$(
        impl Paged for v1::$request {
            fn paging(&self) -> (i32, &str, i32) {
                (self.page_size, &self.page_token, self.page)
            }
        }
    )*};
}

paged!(
    ListArticlesRequest,
    ListGroupsRequest,
    ListCommentsRequest,
    ListRepliesRequest,
    ListUserCommentsRequest,
    ListGamesRequest,
    ListShelfRequest
);
