# Three nodes, PostgreSQL and two memcached servers, behind a load balancer on port 8000:
#
#   POSTGRES_PASSWORD=choose-one docker compose -f deploy/compose.yaml up --build
name: tidings

services:
  balancer:
    image: caddy:2
    restart: unless-stopped
    configs:
      - source: caddy
        target: /etc/caddy/Caddyfile
    ports: ["127.0.0.1:8000:8000"]
    depends_on: [tidings]

  tidings:
    build: ..
    deploy:
      replicas: 3
    restart: unless-stopped
    stop_grace_period: 30s
    environment:
      TIDINGS_DATABASE_URL: postgres://tidings@database/tidings
      # In the URL it would have to be percent-encoded.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
      TIDINGS_FFMPEG: /usr/bin/ffmpeg
      TIDINGS_MEMCACHED: cache1:11211,cache2:11211
      TIDINGS_TRUSTED_PROXIES: 127.0.0.0/8,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    # The nodes keep pictures in their working directory, so they must share it.
    volumes: ["pictures:/data"]
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tidings
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes: ["data:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username tidings
      interval: 2s
      retries: 30

  cache1: &memcached
    image: memcached:1.6
    restart: unless-stopped
    command: --memory-limit=512
  cache2: *memcached

configs:
  caddy:
    content: |
      {
        servers {
          # The port is on loopback, so a private peer is your own proxy. Caddy would otherwise
          # replace its X-Forwarded headers, and all clients would share one address.
          trusted_proxies static private_ranges
        }
      }
      :8000 {
        reverse_proxy {
          # Active health checks do not run for these, so a node that fails is noticed by use.
          dynamic a tidings 8000 {
            refresh 5s
          }
          fail_duration 5s
          lb_try_duration 10s
          transport http {
            dial_timeout 1s
            keepalive 20s
          }
        }
      }

volumes:
  data:
  pictures:
