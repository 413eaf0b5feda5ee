# export PLUMBLINE_ENV_FILE=/etc/plumbline/env
# docker compose --env-file "$PLUMBLINE_ENV_FILE" -f deploy/compose.yaml up -d --scale worker=3
name: plumbline

x-plumbline: &plumbline
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: ${PLUMBLINE_ENV_FILE:?Name the settings file in PLUMBLINE_ENV_FILE}
  environment:
    PLUMBLINE_DATABASE_URL: postgres://plumbline:${POSTGRES_PASSWORD:-}@database/plumbline
  volumes:
    - mirrors:/data
  depends_on:
    database:
      condition: service_healthy
  restart: unless-stopped
  # Longer than --drain.
  stop_grace_period: 45s

services:
  intake:
    <<: *plumbline
    command: [serve, --role, intake]
    ports:
      - 127.0.0.1:8787:8787

  worker:
    <<: *plumbline
    command: [serve, --role, worker]

  database:
    image: postgres:18
    environment:
      POSTGRES_USER: plumbline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Add POSTGRES_PASSWORD to the settings file, from openssl rand -hex 32}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, plumbline]
      interval: 5s
      retries: 20
    restart: unless-stopped

volumes:
  database:
  mirrors:
