# A lab's site behind HTTPS. Put DOMAIN and POSTGRES_PASSWORD in a file named .env, then: docker compose up -d
name: brushstroke

x-brushstroke: &brushstroke
  build: .
  init: true
  restart: unless-stopped
  # Time for a worker to save its checkpoint.
  stop_grace_period: 45s
  environment:
    BRUSHSTROKE_URL: https://${DOMAIN:?Set DOMAIN to the site's host name}
    DATABASE_URL: postgres://brushstroke:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to letters and digits}@postgres/brushstroke
    CELERY_BROKER_URL: redis://redis/0
  volumes:
    - data:/data

x-worker: &worker
  <<: *brushstroke
  depends_on:
    web: {condition: service_healthy}

services:
  web:
    <<: *brushstroke
    command: serve --host 0.0.0.0 --no-workers
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://localhost:8000/healthz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *worker
    command: worker --queue default

  interactive-worker:
    <<: *worker
    command: worker --queue interactive

  # Trains on the CPU. With a GPU: docker compose --profile gpu up -d --scale training-worker=0
  training-worker:
    <<: *worker
    command: worker --queue gpu

  gpu-worker:
    <<: *worker
    command: worker --queue gpu
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: brushstroke
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready -h localhost -U brushstroke
      interval: 5s

  # It keeps nothing: jobs are rows in the database, and lost messages are sent again.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

  # Caddy gets its own certificate. It keeps no access log, so participants' addresses are not stored.
  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      DOMAIN: ${DOMAIN}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  data:
  database:
  certificates:
