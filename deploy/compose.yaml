# Three servers behind HAProxy. Put your tenants in server/pool.toml, and a certificate and its key in tls/pool.pem.
# Folders are mounted, as the mount of a single file keeps the old one when an editor or a renewal replaces it.
name: mlupool

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 45s # Above the servers' drain_seconds and the proxy's hard-stop-after.

services:
  server:
    <<: *confined
    image: mlupool:0.1.0
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    deploy:
      replicas: 3
      resources:
        limits: {cpus: "4", memory: 8G}
    tmpfs: [/tmp]
    volumes:
      - {type: bind, source: ./server, target: /etc/mlupool, read_only: true}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:9464/live')"]
      interval: 10s
    networks: [pool]

  proxy:
    <<: *confined
    image: haproxy:2.6
    command: [haproxy, -f, /etc/haproxy/haproxy.cfg]
    depends_on: [server]
    environment:
      MLUPOOL_SERVERS: server
      MLUPOOL_PEM: /etc/tls/pool.pem
    volumes:
      - {type: bind, source: ./haproxy, target: /etc/haproxy, read_only: true}
      - {type: bind, source: ./tls, target: /etc/tls, read_only: true}
    # Gives up in about a minute, and not in 15, on a client that vanishes while data is on its way to it.
    sysctls: {net.ipv4.tcp_retries2: 7}
    ports: ["50051:50051"]
    networks: [default, pool]

networks:
  pool:
    internal: true
