# From the repository's root: docker build -f deploy/Dockerfile -t plumbline .
FROM node:26-trixie-slim AS build
WORKDIR /opt/plumbline
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/build.mjs --no-types && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:26-trixie-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node -m 700 /data
WORKDIR /opt/plumbline
COPY --from=build /opt/plumbline/package.json ./
COPY --from=build /opt/plumbline/node_modules node_modules
COPY --from=build /opt/plumbline/dist dist
USER node
ENV PLUMBLINE_DATA_DIR=/data PLUMBLINE_HOST=0.0.0.0 PLUMBLINE_PORT=8787
VOLUME /data
EXPOSE 8787
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PLUMBLINE_PORT}/health`).then((r) => process.exit(r.ok ? 0 : 1))"]
# tini reaps the helpers that a cancelled git command leaves behind.
ENTRYPOINT ["tini", "--", "node", "/opt/plumbline/dist/cli.js"]
CMD ["serve"]
