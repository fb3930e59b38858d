# Stand-ins for the official images, for a machine that can pull none. `scripts/with-stand-ins` builds
# them. Each does what the official image documents, as far as Plaudit's files rely on it.

FROM plaudit-stand-in:debian AS redis
COPY redis-entrypoint /usr/local/bin/
VOLUME /data
WORKDIR /data
ENTRYPOINT ["redis-entrypoint"]

FROM plaudit-stand-in:debian AS postgres
COPY postgres-entrypoint /usr/local/bin/
RUN ln -s /usr/lib/postgresql/*/bin/initdb /usr/lib/postgresql/*/bin/postgres /usr/local/bin/
ENV LANG=C.UTF-8
VOLUME /var/lib/postgresql/data
STOPSIGNAL SIGINT
ENTRYPOINT ["postgres-entrypoint"]

FROM plaudit-stand-in:debian AS proxy
COPY traefik /usr/local/bin/
ENTRYPOINT ["traefik"]

# A C library and the authorities' certificates, with no shell.
FROM scratch AS runtime
COPY --from=plaudit-stand-in:debian /usr/lib/x86_64-linux-gnu/libc.so.6 /usr/lib/x86_64-linux-gnu/libm.so.6 /usr/lib/x86_64-linux-gnu/libgcc_s.so.1 /lib/x86_64-linux-gnu/
COPY --from=plaudit-stand-in:debian /usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2 /lib64/
COPY --from=plaudit-stand-in:debian /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
ENV PATH=/usr/local/bin
USER 65532

# This machine's toolchain and the crates that it has fetched.
FROM plaudit-stand-in:debian AS rust
COPY rust /usr/local
COPY registry /usr/local/cargo/registry
ENV CARGO_HOME=/usr/local/cargo CARGO_NET_OFFLINE=true
