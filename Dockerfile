FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --profile production --locked

FROM debian:bookworm-slim
# The certificates are for an identity provider's keys, webhooks and S3.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates ffmpeg \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --system --create-home --home-dir /data tidings
COPY --from=build /source/target/production/tidings /usr/local/bin/
USER tidings
WORKDIR /data
VOLUME /data
ENV TIDINGS_LISTEN=0.0.0.0:8000 TIDINGS_FFMPEG=/usr/bin/ffmpeg
EXPOSE 8000
ENTRYPOINT ["tidings"]
CMD ["serve"]
