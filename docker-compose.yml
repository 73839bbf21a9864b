# The whole service on one host. Copy deploy/example.env to .env, fill it in, then: docker compose up --detach
name: houselayout

x-ours: &ours
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    prepare: { condition: service_completed_successfully }
    redis: { condition: service_healthy }
  env_file:
    - { path: houselayout.env, required: false }
  environment:
    HOUSELAYOUT_DATABASE_URL: postgresql://houselayout:${POSTGRES_PASSWORD:?}@postgres/houselayout
    HOUSELAYOUT_REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis
    HOUSELAYOUT_S3_URL: http://minio:9000
    HOUSELAYOUT_S3_ACCESS_KEY: houselayout
    HOUSELAYOUT_S3_SECRET_KEY: ${MINIO_PASSWORD:?}

x-reconstruction: &reconstruction
  <<: *ours
  build: { context: ., dockerfile: deploy/gpu-worker.Dockerfile }
  shm_size: 2gb
  volumes: ["scratch:/scratch", "models:/home/houselayout/.cache"]

services:
  gateway:
    <<: *ours
    build: { context: ., dockerfile: deploy/gateway.Dockerfile }
    # Keys travel in the clear until a TLS proxy stands in front, so only this host is served by default.
    ports: ["${GATEWAY_ADDRESS:-127.0.0.1:8000}:8000"]

  # Reconstructs on the CPU. With a GPU: docker compose --profile gpu up --detach --scale reconstruction-worker=0
  reconstruction-worker: *reconstruction

  gpu-worker:
    <<: *reconstruction
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  cpu-worker: &layout
    <<: *ours
    build: { context: ., dockerfile: deploy/cpu-worker.Dockerfile }
    volumes: ["scratch:/scratch"]

  quick-worker:
    <<: *layout
    command: [python, -m, houselayout_workers, quick]

  prepare:
    <<: *ours
    build: { context: ., dockerfile: deploy/gateway.Dockerfile }
    command: [python, -m, houselayout_migrations]
    restart: "no"
    healthcheck: { disable: true }
    depends_on:
      postgres: { condition: service_healthy }
      minio: { condition: service_started }

  postgres:
    image: postgres:18
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: houselayout
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, houselayout]
      interval: 5s

  # Holds only wake-ups, so it saves nothing.
  redis:
    image: redis:8
    restart: unless-stopped
    user: redis
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

  # MinIO's own images are no longer published; this is its maintained fork.
  minio:
    image: ${MINIO_IMAGE:-pgsty/silo:RELEASE.2026-11-12T00-00-00Z}
    restart: unless-stopped
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: houselayout
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD:?}
      MINIO_BROWSER: "off"
    volumes: ["objects:/data"]
    healthcheck:
      test: [CMD-SHELL, "curl --fail http://127.0.0.1:9000/minio/health/live || mc ready local"]
      interval: 5s

volumes:
  postgres:
  objects:
  scratch:
  models:
