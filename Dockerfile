ARG BUILD_IMAGE=rust:1-slim-bookworm
ARG RUNTIME_IMAGE=gcr.io/distroless/cc-debian12:nonroot

# The workspace with its manifests and no code. It changes only when they do, so the layer that
# builds the dependencies stays cached.
FROM ${BUILD_IMAGE} AS skeleton
WORKDIR /src
COPY Cargo.toml Cargo.lock ./
COPY crates crates
RUN find crates -name lib.rs -exec sh -c ': > "$1"' sh {} ';' \
 && find crates '(' -name main.rs -o -name build.rs ')' -exec sh -c 'echo "fn main() { }" > "$1"' sh {} ';' \
 && find crates ! -type d ! -name Cargo.toml ! -name lib.rs ! -name main.rs ! -name build.rs -delete

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
ENV CARGO_PROFILE_RELEASE_STRIP=true
COPY --from=skeleton /src .
RUN cargo build --release --locked
COPY proto proto
COPY crates crates
# Cargo goes by times, and the copied files are older than what it has just built.
RUN find crates -name '*.rs' -exec touch {} + && cargo build --release --locked

FROM ${RUNTIME_IMAGE}
COPY --from=build /src/target/release/plaudit /usr/local/bin/plaudit
USER 65532:65532
ENV PLAUDIT_LISTEN=0.0.0.0:50051 PLAUDIT_METRICS_LISTEN=0.0.0.0:9464
EXPOSE 50051 9464
HEALTHCHECK --interval=5s --start-period=1m CMD ["plaudit", "health"]
ENTRYPOINT ["plaudit"]
CMD ["serve", "all"]
