# Three nodes on one PostgreSQL, behind a TCP balancer, for trying a cluster out on one machine.
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > .env
#   docker compose up --wait
#   docker compose exec node1 busway cluster status
#   docker compose exec node1 busway namespace show --json    The connection string
#   docker compose kill node1                                 Another node takes over

x-node: &node
  build: ../..
  command:
    - --port=5672
    - --public-url=http://localhost:5672
    # The balancer's clients need no TLS, so its port is published to this machine alone.
    - --trusted-proxy=172.28.0.2
    - --unit-pool=16
  environment: &node-environment
    BUSWAY_POSTGRES_URL: postgres://busway:${POSTGRES_PASSWORD:?Put it in .env}@postgres/busway
  depends_on:
    postgres:
      condition: service_healthy
  restart: unless-stopped

services:
  node1:
    <<: *node
    environment: { <<: *node-environment, BUSWAY_NODE_NAME: node1 }
  node2:
    <<: *node
    environment: { <<: *node-environment, BUSWAY_NODE_NAME: node2 }
  node3:
    <<: *node
    environment: { <<: *node-environment, BUSWAY_NODE_NAME: node3 }

  balancer:
    image: haproxy:3.0-alpine
    ports: ["127.0.0.1:5672:5672"]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    networks:
      default:
        ipv4_address: 172.28.0.2
    restart: unless-stopped

  # One server, with no standby: the cluster is no safer than this volume.
  postgres:
    image: postgres:15
    command: ["postgres", "-c", "shared_buffers=1GB", "-c", "max_wal_size=4GB"]
    environment:
      POSTGRES_USER: busway
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put it in .env}
    volumes: ["data:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets up a new database listens on its socket alone.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=busway"]
      interval: 2s
      retries: 30
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        - subnet: 172.28.0.0/24
          # No other container may be given the balancer's address.
          ip_range: 172.28.0.128/25

volumes:
  data:
