"""Posts and votes from eight threads until the file `stop` exists. Any failed call ends it."""

import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from plaudit.v1 import articles_pb2
from plaudit.v1.articles_pb2_grpc import ArticleServiceStub

address, token, policy = sys.argv[1:]
# A list of addresses, which stands in for DNS here, is no valid authority.
options = [("grpc.service_config", Path(policy).read_text()), ("grpc.default_authority", "plaudit")]
channel = grpc.insecure_channel(address, options)
articles, signed_in = ArticleServiceStub(channel), [("authorization", f"Bearer {token}")]


def post_and_vote(_):
    posted = 0
    while not Path("stop").exists():
        post = articles_pb2.PostArticleRequest(title="A", text="B", request_id=str(uuid.uuid4()))
        article = articles.PostArticle(post, metadata=signed_in, timeout=60).article
        vote = articles_pb2.VoteArticleRequest(article_id=article.id, vote=articles_pb2.VOTE_DOWN)
        assert articles.VoteArticle(vote, metadata=signed_in, timeout=60).votes == -1
        posted += 1
    return posted


print(sum(ThreadPoolExecutor(8).map(post_and_vote, range(8))))
