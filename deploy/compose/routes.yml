# Traefik's routes: each gRPC service to the target that serves it.
http:
  routers:
    articles:
      rule: PathPrefix(`/plaudit.v1.ArticleService/`)
      service: articles
      entryPoints: [grpc]
    groups:
      rule: PathPrefix(`/plaudit.v1.GroupService/`) || PathPrefix(`/plaudit.v1.RankingService/`)
      service: groups
      entryPoints: [grpc]
    comments:
      rule: PathPrefix(`/plaudit.v1.CommentService/`) || PathPrefix(`/plaudit.v1.RatingService/`)
      service: comments
      entryPoints: [grpc]
    games:
      rule: PathPrefix(`/plaudit.v1.GameService/`) || PathPrefix(`/plaudit.v1.ShelfService/`)
      service: games
      entryPoints: [grpc]
    writeback:
      rule: PathPrefix(`/plaudit.v1.WritebackService/`) || PathPrefix(`/plaudit.v1.AccountService/`)
      service: writeback
      entryPoints: [grpc]
    # Reflection and health. Any target will do.
    built-in:
      rule: PathPrefix(`/grpc.`)
      service: groups
      entryPoints: [grpc]

  services:
    articles:
      loadBalancer:
        servers: [{url: "h2c://articles:50051"}]
    groups:
      loadBalancer:
        servers: [{url: "h2c://groups:50051"}]
    comments:
      loadBalancer:
        servers: [{url: "h2c://comments:50051"}]
    games:
      loadBalancer:
        servers: [{url: "h2c://games:50051"}]
    writeback:
      loadBalancer:
        servers: [{url: "h2c://writeback:50051"}]
