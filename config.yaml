# The Home Assistant app. It stands at the root because the Supervisor builds an app from its own folder alone.
name: doings
version: 0.2.0
slug: doings
description: Occupancy, daily activities and gentle reminders from the sensors that you already have
arch: [aarch64, amd64]
homeassistant_api: true
services: ["mqtt:want"]
ingress: true
panel_icon: mdi:home-account
panel_admin: false  # carers need not be administrators; doings lets only administrators manage
map: [app_config]  # for a home.toml
watchdog: tcp://[HOST]:8099
backup: cold  # files copied while it runs may not be a whole store
options:
  use_mqtt: true
schema:
  use_mqtt: bool
