# Put PADDYWATCH_URL, POSTGRES_PASSWORD and any provider settings in deploy/.env, then: docker compose up -d
name: paddywatch

x-site: &site
  build: { context: .., dockerfile: deploy/Dockerfile }
  env_file: .env
  environment:
    DATABASE_URL: postgres://paddywatch@database/paddywatch
    # Apart from the address, which a password with / or # in it would break.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    REDIS_URL: redis://broker/0
  volumes: [data:/data]
  restart: unless-stopped
  depends_on:
    migrate: { condition: service_completed_successfully }
    broker: { condition: service_started }

services:
  proxy:
    image: caddy:2
    environment:
      PADDYWATCH_URL: ${PADDYWATCH_URL:?set it in .env}
      PADDYWATCH_WEB: web:8000
    ports: ["80:80", "443:443"]
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]
    restart: unless-stopped
  migrate:
    <<: *site
    command: [migrate]
    restart: "no"
    depends_on:
      database: { condition: service_healthy }
  web:
    <<: *site
    command: [run, web, --host, 0.0.0.0]
  photos:
    <<: *site
    command: [run, photos]
  messages:
    <<: *site
    command: [run, messages]
    # It waits up to 35 s for the sends in flight. One that is cut off has an unknown outcome.
    stop_grace_period: 1m
  scheduler:
    <<: *site
    command: [run, scheduler]
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: paddywatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=paddywatch]
      interval: 5s
      retries: 20
    restart: unless-stopped
  broker:
    image: redis:7
    # It holds only wake-ups, so nothing in it needs to be kept.
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    restart: unless-stopped

volumes:
  certificates:
  data:
  database:
