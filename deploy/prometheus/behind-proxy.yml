# Scrapes servers behind HAProxy, and the proxy's certificate. Paths are relative to this file.
# The names are those on Compose's network mlupool_pool. Elsewhere, give names that have an address for each.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: mlupool
    authorization:
      # Holds the token of a tenant with `monitor = true`.
      credentials_file: token
    dns_sd_configs:
      - {names: [server], type: A, port: 9464}

  - job_name: mlupool-proxy
    metrics_path: /metrics/certificate
    static_configs:
      - targets: ["proxy:9464"]
