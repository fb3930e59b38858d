"""Posts, votes, pages, comments, watches a rating and reads an error's reason.

From the repository, with `scripts/run` serving:

    pip install -r examples/python/requirements.txt
    python -m grpc_tools.protoc -I proto --python_out=examples/python \\
        --pyi_out=examples/python --grpc_python_out=examples/python proto/plaudit/v1/*.proto
    python examples/python/tour.py 127.0.0.1:50051 \\
        "$(target/release/plaudit token --user admin --role admin)"
"""

import sys
import uuid
from pathlib import Path
from typing import cast

import grpc
from google.rpc.error_details_pb2 import ErrorInfo
from grpc_status import rpc_status
from plaudit.v1 import articles_pb2, comments_pb2, games_pb2, groups_pb2, ratings_pb2
from plaudit.v1.articles_pb2_grpc import ArticleServiceStub
from plaudit.v1.comments_pb2_grpc import CommentServiceStub
from plaudit.v1.games_pb2_grpc import GameServiceStub
from plaudit.v1.groups_pb2_grpc import RankingServiceStub
from plaudit.v1.ratings_pb2_grpc import RatingServiceStub

RETRY_POLICY = Path(__file__).parents[2] / "proto/retry-policy.json"


def tour(address: str, admin_token: str) -> None:
    options = [("grpc.service_config", RETRY_POLICY.read_text())]
    channel = grpc.insecure_channel(address, options)
    signed_in = (("authorization", f"Bearer {admin_token}"),)
    articles = ArticleServiceStub(channel)

    # With a request_id, a call that the policy repeats posts once.
    for title in ["One", "Two", "Three"]:
        post = articles_pb2.PostArticleRequest(
            title=title, text="Hello", groups=["python"], request_id=str(uuid.uuid4())
        )
        article = articles.PostArticle(post, metadata=signed_in).article
    vote = articles_pb2.VoteArticleRequest(article_id=article.id, vote=articles_pb2.VOTE_DOWN)
    print("Votes:", articles.VoteArticle(vote, metadata=signed_in).votes)

    request = groups_pb2.ListArticlesRequest(group="python", page_size=2)
    while True:
        page = RankingServiceStub(channel).ListArticles(request)
        print("Page:", ", ".join(article.title for article in page.articles))
        if not page.next_page_token:
            break
        request.page_token = page.next_page_token

    game = f"python-{article.id}"
    upsert = games_pb2.UpsertGameRequest(game_id=game, title="A game")
    GameServiceStub(channel).UpsertGame(upsert, metadata=signed_in)
    ratings = RatingServiceStub(channel).WatchRating(ratings_pb2.WatchRatingRequest(game_id=game))
    print("Ratings:", next(ratings).rating.rating_count)
    review = comments_pb2.PostCommentRequest(
        game_id=game, text="Good", stars=4, request_id=str(uuid.uuid4())
    )
    CommentServiceStub(channel).PostComment(review, metadata=signed_in)
    print("Average:", next(ratings).rating.average)
    ratings.cancel()

    try:
        articles.VoteArticle(vote)
    except grpc.RpcError as error:
        info, status = ErrorInfo(), rpc_status.from_call(cast(grpc.Call, error))
        if status and any(detail.Unpack(info) for detail in status.details):
            print("Refused:", info.reason)


if __name__ == "__main__":
    tour(*sys.argv[1:])
