resource "kubernetes_deployment_v1" "web" {
  metadata {
    name      = "web"
    namespace = kubernetes_namespace.own.id
    labels    = { namespace = kubernetes_namespace.own.metadata[0].uid }
  }
  wait_for_rollout = false
  spec {
    replicas = 0
    selector {
      match_labels = { app = "web" }
    }
    template {
      metadata {
        labels = { app = "web" }
      }
      spec {
        container {
          name  = "web"
          image = "web"
        }
      }
    }
  }
}

resource "kubernetes_stateful_set" "web" {
  metadata {
    name      = "web"
    namespace = kubernetes_namespace.own.id
  }
  wait_for_rollout = false
  spec {
    replicas     = 0
    service_name = "web"
    selector {
      match_labels = { app = "web" }
    }
    template {
      metadata {
        labels = { app = "web" }
      }
      spec {
        container {
          name  = "web"
          image = "web"
        }
      }
    }
  }
}

resource "kubernetes_service_v1" "web" {
  metadata {
    name      = "web"
    namespace = kubernetes_namespace.own.id
  }
  spec {
    port {
      port        = 8080
      target_port = 80
    }
  }
}

resource "kubernetes_service_account" "web" {
  metadata {
    name      = "web"
    namespace = kubernetes_namespace.own.id
  }
}

resource "kubernetes_role_v1" "web" {
  metadata {
    name      = "web"
    namespace = kubernetes_namespace.own.id
  }
  rule {
    api_groups = [""]
    resources  = ["pods"]
    verbs      = ["get"]
  }
}

resource "kubernetes_role_binding" "web" {
  metadata {
    name      = "web"
    namespace = kubernetes_namespace.own.id
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Role"
    name      = kubernetes_role_v1.web.metadata[0].name
  }
  subject {
    kind = "User"
    name = "ann"
  }
}

resource "kubernetes_cluster_role" "web" {
  metadata {
    name = "web"
  }
  rule {
    api_groups = [""]
    resources  = ["pods"]
    verbs      = ["get"]
  }
}

resource "kubernetes_cluster_role_binding_v1" "web" {
  metadata {
    name = "web"
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = kubernetes_cluster_role.web.metadata[0].name
  }
  subject {
    kind = "User"
    name = "ann"
  }
}

resource "kubernetes_storage_class" "web" {
  metadata {
    name = "web"
  }
  storage_provisioner = "example.com/disks"
}

resource "kubernetes_priority_class" "web" {
  metadata {
    name = "web"
  }
  value = 7
}

resource "kubernetes_persistent_volume_claim" "web" {
  metadata {
    name      = "web"
    namespace = kubernetes_namespace.own.id
  }
  wait_until_bound = false
  spec {
    access_modes = ["ReadWriteOnce"]
    resources {
      requests = { storage = "1Gi" }
    }
  }
}

resource "kubernetes_cron_job_v1" "web" {
  metadata {
    name      = "web"
    namespace = kubernetes_namespace.own.id
  }
  spec {
    schedule = "0 0 1 1 *"
    suspend  = true
    job_template {
      metadata {}
      spec {
        template {
          metadata {}
          spec {
            container {
              name  = "web"
              image = "web"
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_ingress_v1" "web" {
  metadata {
    name      = "web"
    namespace = kubernetes_namespace.own.id
  }
  spec {
    default_backend {
      service {
        name = "web"
        port {
          number = 80
        }
      }
    }
  }
}

resource "kubernetes_network_policy" "web" {
  metadata {
    name      = "web"
    namespace = kubernetes_namespace.own.id
  }
  spec {
    pod_selector {}
    policy_types = ["Ingress"]
  }
}

resource "kubernetes_annotations" "web" {
  api_version = "v1"
  kind        = "ServiceAccount"
  metadata {
    name = "default"
  }
  annotations = { team = "shop" }
}

resource "kubernetes_config_map_v1_data" "web" {
  metadata {
    name      = "from-chart"
    namespace = helm_release.shop.namespace
  }
  data = { more = "yes" }
}
