# Scrapes the Kubernetes pool. Mount the pool's secret at /etc/firstword, and give Prometheus
# the service account in kubernetes/prometheus-rbac.yaml.
global:
  scrape_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: firstword
    authorization:
      credentials_file: /etc/firstword/token
    kubernetes_sd_configs:
      - role: pod
        # The token goes to every target, so look in this namespace alone.
        namespaces: {own_namespace: true}
        selectors:
          - {role: pod, label: app.kubernetes.io/name=firstword}
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: metrics, action: keep}
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
