# syntax=docker/dockerfile:1

ARG NODE_IMAGE=node:22-bookworm-slim

# The build's output is the same for every processor, so it runs on the builder's own.
FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/build.js

FROM ${NODE_IMAGE}
WORKDIR /opt/busway
COPY package.json package-lock.json LICENSE ./
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund && npm cache clean --force
COPY --from=build /source/dist dist
# The folders are open to group 0, which is all that a container under an arbitrary user belongs to.
RUN ln -s /opt/busway/dist/cli/main.js /usr/local/bin/busway \
  && install -d -o node -g 0 -m 770 /var/lib/busway \
  && install -d -o node -g 0 -m 775 /certs

ENV BUSWAY_HOST=0.0.0.0
ENV BUSWAY_HOME=/var/lib/busway/home
ENV BUSWAY_EXPORT_CA=/certs/ca.crt
ENV BUSWAY_ALIAS=busway,servicebus,servicebus-emulator,sb-emulator,sbemulatorns,emulator
ENV BUSWAY_MOUNTED_CONFIG=/ServiceBus_Emulator/ConfigFiles/Config.json

USER 1000
WORKDIR /var/lib/busway
VOLUME /var/lib/busway
EXPOSE 5672 5671 5300
HEALTHCHECK --start-period=60s --start-interval=500ms --interval=10s --timeout=15s CMD ["busway", "health"]
ENTRYPOINT ["busway"]
# Any other arguments replace this one, and then keys, the token and TLS are checked.
CMD ["--emulator"]
