# The API, workers, Redis and PostgreSQL, with datasets on one shared volume. See docs/deployment.md.
name: wolfsift

x-wolfsift: &wolfsift
  build: .
  init: true
  restart: unless-stopped
  # Any other WOLFSIFT_ setting goes in .env.
  env_file:
    - path: .env
      required: false
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

x-connections: &connections
  WOLFSIFT_DATABASE_URL: postgresql://wolfsift:${POSTGRES_PASSWORD:?choose one of letters and digits}@postgres/wolfsift
  WOLFSIFT_REDIS_URL: redis://redis:6379/0

services:
  api:
    <<: *wolfsift
    command: [api, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *connections
      WOLFSIFT_API_KEYS: ${WOLFSIFT_API_KEYS:?give name:secret pairs, separated by commas}
    ports:
      - ${WOLFSIFT_PUBLISH:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 5s
      timeout: 10s
      start_period: 60s

  # docker compose up --scale worker=N. Each runs WOLFSIFT_WORKERS searches at a time.
  worker:
    <<: *wolfsift
    command: [worker, --ready-file, /tmp/ready]
    environment:
      <<: *connections
      WOLFSIFT_WORKERS: ${WOLFSIFT_WORKERS:-1}
    healthcheck:
      test: [CMD, test, -f, /tmp/ready]
      interval: 5s
      start_period: 300s

  redis:
    image: redis:7.2-alpine
    # It holds nothing that SQL cannot restore, so it saves nothing.
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, volatile-lru]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: wolfsift
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one of letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server that only initialises the volume does not answer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, wolfsift]
      interval: 2s
      start_period: 60s

volumes:
  data:
  postgres:
