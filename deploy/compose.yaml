# Put TACIT_HOST=tacit.example.org in deploy/.env, and in deploy/ run: docker compose up --detach
# The link that makes the first admin is in the log of the tacit service.
name: tacit

services:
  tacit:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      TACIT_PUBLIC_URL: https://${TACIT_HOST:?set it to the server's name}
      TACIT_BEHIND_PROXY: "true"
      TACIT_PROLIFIC_TOKEN: ${TACIT_PROLIFIC_TOKEN:-}
    volumes: [data:/data]
    restart: unless-stopped
    stop_grace_period: 90s

  caddy:
    image: caddy:2
    environment:
      TACIT_HOST: ${TACIT_HOST}
      TACIT_UPSTREAM: tacit:8080
    ports: ["80:80", "443:443"]
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]
    restart: unless-stopped

volumes:
  data:
  certificates:
