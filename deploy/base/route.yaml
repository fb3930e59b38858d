apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  name: plaudit
spec:
  parentRefs:
    - {name: gateway, namespace: gateway}
  rules:
    - matches:
        - method: {service: plaudit.v1.ArticleService}
      backendRefs: [{name: articles, port: 50051}]
    - matches:
        - method: {service: plaudit.v1.GroupService}
        - method: {service: plaudit.v1.RankingService}
      backendRefs: [{name: groups, port: 50051}]
    - matches:
        - method: {service: plaudit.v1.CommentService}
        - method: {service: plaudit.v1.RatingService}
      backendRefs: [{name: comments, port: 50051}]
    - matches:
        - method: {service: plaudit.v1.GameService}
        - method: {service: plaudit.v1.ShelfService}
      backendRefs: [{name: games, port: 50051}]
    - matches:
        - method: {service: plaudit.v1.WritebackService}
        - method: {service: plaudit.v1.AccountService}
      backendRefs: [{name: writeback, port: 50051}]
    # Any target will do for these.
    - matches:
        - method: {service: grpc.reflection.v1.ServerReflection}
        - method: {service: grpc.reflection.v1alpha.ServerReflection}
        - method: {service: grpc.health.v1.Health}
      backendRefs: [{name: groups, port: 50051}]
