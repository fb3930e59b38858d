//! Constant replies of the usual size, from no store.

use plaudit_api::{Encoded, v1};
use plaudit_testkit::requests::{comments, front_page};

use super::Design;
use crate::data::game_id;

pub(super) struct Constant {
    articles: Encoded<v1::ListArticlesResponse>,
    comments: Encoded<v1::ListCommentsResponse>,
}

impl Constant {
    pub async fn like(real: &impl Design) -> Self {
        Self {
            articles: real.articles("", &front_page()).await,
            comments: real.comments("", &comments(&game_id(0), v1::CommentOrder::Hot)).await,
        }
    }
}

impl Design for Constant {
    async fn articles(
        &self,
        _: &str,
        _: &v1::ListArticlesRequest,
    ) -> Encoded<v1::ListArticlesResponse> {
        self.articles.clone()
    }

    async fn comments(
        &self,
        _: &str,
        _: &v1::ListCommentsRequest,
    ) -> Encoded<v1::ListCommentsResponse> {
        self.comments.clone()
    }

    async fn vote(&self, _: &str, _: i64, _: bool) -> (i64, i64) {
        (100, 1_800_000_000)
    }

    async fn like(&self, _: &str, _: &v1::LikeCommentRequest) -> i64 {
        100
    }

    async fn rate(&self, _: &str, _: &str, _: i32) -> Vec<i64> {
        vec![100; 5]
    }

    async fn comment(&self, _: &str, _: &str, _: &str) -> i64 {
        1_000_000
    }

    async fn view(&self, _: &str) -> i64 {
        100_000
    }
}
