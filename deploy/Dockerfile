# The relay's image. From the top of the checkout:
#   docker build --file deploy/Dockerfile --tag lockstride:0.2.0 .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package lockstride-cli && mkdir /state

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /source/target/release/lockstride /usr/local/bin/lockstride
COPY --from=build --chown=65532:65532 /state /var/lib/lockstride
USER 65532:65532
ENV LOCKSTRIDE_LISTEN=0.0.0.0:7450 LOCKSTRIDE_STATE=/var/lib/lockstride
EXPOSE 7450/udp 7450/tcp
ENTRYPOINT ["/usr/local/bin/lockstride"]
CMD ["relay"]
