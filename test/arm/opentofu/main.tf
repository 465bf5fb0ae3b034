terraform {
  required_providers {
    azurerm = { source = "registry.terraform.io/hashicorp/azurerm" }
  }
}

variable "busway_host" { type = string }
variable "busway_token" { sensitive = true }
variable "tries" { default = 5 }
variable "maximum" { default = 4 }

provider "azurerm" {
  features {}
  metadata_host                   = var.busway_host
  client_secret                   = var.busway_token
  client_id                       = "terraform"
  tenant_id                       = "00000000-0000-0000-0000-000000000000"
  subscription_id                 = "00000000-0000-0000-0000-000000000000"
  resource_provider_registrations = "none"
  use_cli                         = false
}

resource "azurerm_resource_group" "shop" {
  name     = "shop"
  location = "West Europe"
  tags     = { tries = var.tries }
}

resource "azurerm_servicebus_namespace" "shop" {
  name                         = "shop-bus"
  resource_group_name          = azurerm_resource_group.shop.name
  location                     = azurerm_resource_group.shop.location
  sku                          = "Premium"
  capacity                     = 2
  premium_messaging_partitions = 1
  tags                         = { tries = var.tries }

  network_rule_set {
    default_action = "Deny"
    ip_rules       = ["127.0.0.0/8", "::1"]
  }
}

resource "azurerm_servicebus_namespace" "plain" {
  name                = "plain-bus"
  resource_group_name = azurerm_resource_group.shop.name
  location            = azurerm_resource_group.shop.location
  sku                 = "Standard"
}

resource "azurerm_servicebus_namespace_authorization_rule" "app" {
  name         = "app"
  namespace_id = azurerm_servicebus_namespace.shop.id
  listen       = true
  send         = true
}

resource "azurerm_servicebus_queue" "orders" {
  name               = "orders"
  namespace_id       = azurerm_servicebus_namespace.shop.id
  max_delivery_count = var.tries
  lock_duration      = "PT30S"
}

resource "azurerm_servicebus_queue" "carts" {
  name                         = "carts"
  namespace_id                 = azurerm_servicebus_namespace.plain.id
  partitioning_enabled         = true
  max_size_in_megabytes        = 2048
  requires_session             = true
  requires_duplicate_detection = true
  default_message_ttl          = "P1D"
}

resource "azurerm_servicebus_queue_authorization_rule" "till" {
  name     = "till"
  queue_id = azurerm_servicebus_queue.orders.id
  send     = true
}

resource "azurerm_servicebus_topic" "events" {
  name         = "events"
  namespace_id = azurerm_servicebus_namespace.shop.id
}

resource "azurerm_servicebus_topic_authorization_rule" "reader" {
  name     = "reader"
  topic_id = azurerm_servicebus_topic.events.id
  listen   = true
}

resource "azurerm_servicebus_subscription" "large" {
  name               = "large"
  topic_id           = azurerm_servicebus_topic.events.id
  max_delivery_count = var.tries
  forward_to         = azurerm_servicebus_queue.orders.name
}

resource "azurerm_servicebus_subscription_rule" "large" {
  name            = "large"
  subscription_id = azurerm_servicebus_subscription.large.id
  filter_type     = "SqlFilter"
  sql_filter      = "total > 100"
  action          = "SET size = 'large'"
}

resource "azurerm_servicebus_subscription_rule" "urgent" {
  name            = "urgent"
  subscription_id = azurerm_servicebus_subscription.large.id
  filter_type     = "CorrelationFilter"

  correlation_filter {
    label      = "urgent"
    properties = { region = "eu" }
  }
}

resource "azurerm_monitor_autoscale_setting" "shop" {
  name                = "shop-scaler"
  resource_group_name = azurerm_resource_group.shop.name
  location            = azurerm_resource_group.shop.location
  target_resource_id  = azurerm_servicebus_namespace.shop.id

  profile {
    name = "always"

    capacity {
      minimum = 2
      default = 2
      maximum = var.maximum
    }

    rule {
      metric_trigger {
        metric_name        = "ActiveMessages"
        metric_resource_id = azurerm_servicebus_namespace.shop.id
        time_grain         = "PT1M"
        statistic          = "Average"
        time_window        = "PT10M"
        time_aggregation   = "Average"
        operator           = "GreaterThan"
        threshold          = 1000

        dimensions {
          name     = "EntityName"
          operator = "Equals"
          values   = [azurerm_servicebus_queue.orders.name]
        }
      }

      scale_action {
        direction = "Increase"
        type      = "ServiceAllowedNextValue"
        value     = 1
        cooldown  = "PT5M"
      }
    }
  }

  profile {
    name = "weekends"

    capacity {
      minimum = 2
      default = 2
      maximum = 2
    }

    recurrence {
      timezone = "W. Europe Standard Time"
      days     = ["Saturday", "Sunday"]
      hours    = [0]
      minutes  = [0]
    }
  }

  profile {
    name = "sale"

    capacity {
      minimum = 2
      default = 2
      maximum = 16
    }

    fixed_date {
      timezone = "Pacific Standard Time"
      start    = "2040-11-23T00:00:00Z"
      end      = "2040-11-26T23:59:00Z"
    }
  }

  notification {
    email {
      custom_emails = ["operations@example.com"]
    }

    webhook {
      service_uri = "https://localhost:9/scaled"
    }
  }
}

resource "azurerm_resource_group_template_deployment" "audit" {
  name                = "audit"
  resource_group_name = azurerm_resource_group.shop.name
  deployment_mode     = "Incremental"
  parameters_content  = jsonencode({ bus = { value = azurerm_servicebus_namespace.plain.name } })

  template_content = jsonencode({
    contentVersion = "1.0.0.0"
    parameters     = { bus = { type = "String" } }
    outputs        = { queue = { type = "String", value = "audit" } }
    resources = [{
      type       = "Microsoft.ServiceBus/namespaces/queues"
      apiVersion = "2024-01-01"
      name       = "[concat(parameters('bus'), '/audit')]"
    }]
  })
}

output "connection_string" {
  value     = azurerm_servicebus_namespace_authorization_rule.app.primary_connection_string
  sensitive = true
}

output "deployed_queue" {
  value = jsondecode(azurerm_resource_group_template_deployment.audit.output_content).queue.value
}
