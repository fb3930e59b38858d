# `scripts/up` writes the secrets into `.env` and starts this. See docs/deployment.md.
name: plaudit

x-service: &service
  image: ${PLAUDIT_IMAGE:-plaudit:local}
  pull_policy: never
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  stop_grace_period: 15s
  # Any other PLAUDIT_* variable can go into this file.
  env_file:
    - path: ${PLAUDIT_ENV_FILE:-plaudit.env}
      required: false
  environment:
    PLAUDIT_REDIS_URL: ${PLAUDIT_REDIS_URL:?run scripts/secrets first}
    PLAUDIT_DATABASE_URL: ${PLAUDIT_DATABASE_URL:?run scripts/secrets first}
    PLAUDIT_JWT_SECRET: ${PLAUDIT_JWT_SECRET:?run scripts/secrets first}
    PLAUDIT_REFLECT_ALL: "true"
  depends_on:
    redis: {condition: service_healthy}
    postgres: {condition: service_healthy}
  networks: [services, stores]

services:
  proxy:
    image: ${PROXY_IMAGE:-traefik:v3.6}
    restart: unless-stopped
    user: "65532:65532"
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    command:
      - --entrypoints.grpc.address=:50051
      # Watch streams stay open for longer than the usual minute.
      - --entrypoints.grpc.transport.respondingtimeouts.readtimeout=0
      - --providers.file.filename=/etc/routes.yml
      - --global.checknewversion=false
      - --ping
    volumes:
      - ./deploy/compose/routes.yml:/etc/routes.yml:ro
    ports:
      - ${PLAUDIT_PUBLISH:-127.0.0.1:50051}:50051
    healthcheck:
      test: [CMD, traefik, healthcheck, --ping]
      interval: 5s
    depends_on:
      articles: {condition: service_healthy}
      groups: {condition: service_healthy}
      comments: {condition: service_healthy}
      games: {condition: service_healthy}
      writeback: {condition: service_healthy}
    networks: [services]

  articles:
    <<: *service
    command: [serve, articles]
    # All five run this one image.
    build:
      context: .
      args: [BUILD_IMAGE, RUNTIME_IMAGE]

  groups:
    <<: *service
    command: [serve, groups]

  comments:
    <<: *service
    command: [serve, comments]

  games:
    <<: *service
    command: [serve, games]

  writeback:
    <<: *service
    command: [serve, writeback]
    # It flushes before it exits.
    stop_grace_period: 2m

  redis:
    image: ${REDIS_IMAGE:-redis:8.2}
    restart: unless-stopped
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?run scripts/secrets first}
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --save
      - ""
      - --auto-aof-rewrite-min-size
      - 512mb
      - --maxmemory
      - ${REDIS_MAXMEMORY:-2gb}
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      start_period: 2m
    volumes:
      - redis:/data
    networks: [stores]

  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17}
    restart: unless-stopped
    command: [postgres, -c, shared_buffers=1GB, -c, max_wal_size=4GB]
    shm_size: 256mb
    environment:
      POSTGRES_USER: plaudit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run scripts/secrets first}
      PGDATA: /var/lib/postgresql/data
    healthcheck:
      # While it creates its database, the image listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, plaudit]
      interval: 2s
      start_period: 2m
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [stores]

networks:
  services:
  stores:
    internal: true

volumes:
  redis:
  postgres:
