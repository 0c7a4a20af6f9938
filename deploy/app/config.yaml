name: doings
version: 0.1.0
slug: doings
description: Occupancy, daily activities and gentle reminders from the sensors that you already have
arch: [aarch64, amd64]
homeassistant_api: true
services: ["mqtt:want"]
ingress: true
panel_icon: mdi:home-account
map: [addon_config]  # for a home.toml
backup: cold  # files copied while it runs may not be a whole store
backup_exclude: ["*/compiled"]
