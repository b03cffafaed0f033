variable "days" {
  type    = number
  default = 7
}

locals {
  day_ms = 24 * 60 * 60 * 1000
  topics = {
    orders   = { partitions = 12, days = var.days }
    payments = { partitions = 3, days = 90 }
  }
}

# One for each entry above.
resource "kafka_topic" "shop" {
  for_each           = local.topics
  name               = "shop.${each.key}"
  partitions         = each.value.partitions
  replication_factor = 3
  config = {
    "retention.ms" = tostring(each.value.days * local.day_ms)
  }
}

resource "aiven_kafka_topic" "customers" {
  service_name = "crm"
  topic_name   = "customers"
  partitions   = 4
  replication  = 2
  config {
    cleanup_policy        = "compact"
    max_compaction_lag_ms = 9223372036854775807
  }
}
