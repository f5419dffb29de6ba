groups:
  - name: mlupool
    rules:
      - alert: MlupoolDown
        expr: up{job=~".*mlupool.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
          description: "The server is down, or refuses Prometheus' token or certificate."

      - alert: MlupoolFull
        expr: mlupool_ready == 0 and mlupool_draining == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has no room for a context"
          description: "It is at its limit `contexts`, or each device is draining or held exclusively."

      - alert: MlupoolLineIsStuck
        expr: sum without (tenant) (mlupool_contexts_waiting) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Contexts keep waiting for devices on {{ $labels.instance }}"
          description: "`mlupool status` shows who waits, and who holds the devices."

      - alert: MlupoolDeviceDown
        expr: mlupool_device_up == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} does not come back"
          description: "Its process fails at the start. The log's device_lost events say how."

      - alert: MlupoolDeviceRestarted
        expr: increase(mlupool_device_restarts_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} was lost, with its contexts' data"
          description: "The log's device_lost event says how its process ended."

      - alert: MlupoolDeviceBusy
        expr: rate(mlupool_device_busy_seconds_total[5m]) > 0.9
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} has no time to spare"
          description: "Add devices or servers, or lower a tenant's weight."

      - alert: MlupoolDeviceMemoryLow
        expr: mlupool_device_memory_bytes / mlupool_device_memory_limit_bytes > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} has {{ $value | humanizePercentage }} of its memory in use"
          description: "`mlupool status` shows which contexts hold it."

      - alert: MlupoolTenantMemoryLow
        expr: mlupool_tenant_memory_bytes / mlupool_tenant_memory_limit_bytes > 0.9
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.tenant }} uses {{ $value | humanizePercentage }} of its memory on {{ $labels.instance }}"
          description: "Its allocations will soon fail. Raise its limit `memory`, or evict its idle contexts."

      - alert: MlupoolTenantFaults
        expr: rate(mlupool_tenant_faults_total[5m]) > 0.1
        for: 10m
        labels: {severity: info}
        annotations:
          summary: "Work of {{ $labels.tenant }} keeps failing on {{ $labels.instance }}"
          description: "Its clients are given the reasons. `mlupool inject list` shows faults that were asked for."

      - alert: MlupoolRefusals
        expr: rate(mlupool_refusals_total{reason!="identity"}[5m]) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing {{ $labels.tenant }}: {{ $labels.reason }}"
          description: "The log's refused events have the sentences that its clients got."

      - alert: MlupoolUnknownCallers
        expr: rate(mlupool_refusals_total{reason="identity"}[5m]) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Callers who are no tenant keep calling {{ $labels.instance }}"
          description: "A token may have been withdrawn. The log's refused events have their addresses."

      - alert: MlupoolLeasesLost
        expr: increase(mlupool_contexts_ended_total{cause="lease"}[10m]) > 2
        labels: {severity: warning}
        annotations:
          summary: "Contexts of {{ $labels.tenant }} on {{ $labels.instance }} were not resumed in time"
          description: "Its clients die, or the network fails for longer than `lease_seconds`."

      - alert: MlupoolOneShotsSlow
        expr: histogram_quantile(0.99, rate(mlupool_one_shot_seconds_bucket[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The p99 of one-shot calls by {{ $labels.tenant }} on {{ $labels.instance }} is {{ $value | humanizeDuration }}"
          description: "The calls are large, or wait behind long kernels."

      - alert: MlupoolConfigStale
        expr: mlupool_config_stale == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused its new configuration, and would not start with it"
          description: "The log's reload_failed event names the key. A proxy's log says what is wrong with its new certificate."

      - alert: MlupoolCertificateExpires
        expr: mlupool_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} expires in {{ $value | humanizeDuration }}"
          description: "Replace its files. A server or a proxy takes them up within seconds, and drops no context."
