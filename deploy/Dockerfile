# From the top of the repository: docker build --file deploy/Dockerfile --tag tacit .
FROM rust:1-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /src
COPY . .
RUN cargo install --locked --path server --root /out

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system tacit && install -d -o tacit -m 700 /data
COPY --from=build /out/bin/tacit /usr/local/bin/
USER tacit
# A container's own address is of no use to others, so links have this one until you give yours.
ENV TACIT_DATA=/data TACIT_LISTEN=0.0.0.0:8080 TACIT_PUBLIC_URL=http://localhost:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["tacit"]
CMD ["serve"]
