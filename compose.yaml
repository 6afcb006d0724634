# The scaled deployment. Put POSTGRES_PASSWORD and any TRIAGE_ settings in .env; see docs/deployment.md.
name: sms-triage

x-app: &app
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgresql://triage@postgres/triage
    # Apart from the address, so that it may hold any character.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    REDIS_URL: redis://redis/0
  # Holds the generated secret key, which every service must share.
  volumes: ["data:/data"]

x-background: &background
  <<: *app
  # `web` migrates the database.
  depends_on:
    web: { condition: service_healthy }
    redis: { condition: service_healthy }
  # The image's check asks a web server. A stalled worker shows among the `problems` in /healthz.
  healthcheck: { disable: true }

services:
  web:
    <<: *app
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: { condition: service_healthy }

  worker:
    <<: *background
    command: celery -A triage.celery worker -Q fast --pool threads --concurrency 4

  # Its own service, so that a refit or an import never delays an alert.
  slow-worker:
    <<: *background
    command: celery -A triage.celery worker -Q slow --pool threads --concurrency 4

  beat:
    <<: *background
    command: celery -A triage.celery beat

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: triage
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=triage]
      interval: 5s
      retries: 24

  redis:
    image: redis:7.2
    restart: unless-stopped
    # It only wakes workers, so it keeps nothing.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
