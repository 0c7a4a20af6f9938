blueprint:
  name: Watchdog for doings
  description: >-
    Tells a carer when doings has stopped, again every six hours, and when it is back. It sounds on a silenced phone.
    It cannot tell of a power cut, which stops Home Assistant too: for that, give doings an address to ping.
  domain: automation
  input:
    notify:
      name: The action that reaches the carer
      description: Such as notify.mobile_app_pixel.
      selector: { text: }
    patience:
      name: How long doings may be gone
      default: { minutes: 10 }
      selector: { duration: }
    health:
      name: Sensor health
      description: This entity is available for as long as doings runs.
      default: binary_sensor.doings_sensor_health
      selector: { entity: { filter: { domain: binary_sensor } } }
    stopped_message:
      name: What to say when it has stopped
      default: doings has stopped, so nobody is being watched over.
      selector: { text: }
    back_message:
      name: What to say when it is back
      default: doings is running again.
      selector: { text: }

mode: single
max_exceeded: silent

variables:
  health: !input health

# The clock finds a state that has expired, and a doings that was already gone when Home Assistant started.
triggers:
  - trigger: state
    entity_id: !input health
  - trigger: time_pattern
    minutes: "/1"

conditions:
  - not:
      # With no broker a state outlives doings, and says in `expires_after` for how many seconds to believe it.
      - &running >-
        {% set limit = state_attr(health, 'expires_after') %}
        {{ has_value(health) and not (limit and (now() - states[health].last_reported).total_seconds() > limit) }}

actions:
  - wait_template: *running
    timeout: !input patience
  - condition: "{{ not wait.completed }}"
  - repeat:
      sequence:
        - action: !input notify
          continue_on_error: true
          data:
            message: !input stopped_message
            data:
              tag: doings_watchdog
              priority: high
              channel: alarm_stream
              push: { interruption-level: critical, sound: { name: default, critical: 1, volume: 1.0 } }
        - wait_template: *running
          timeout: { hours: 6 }
      until: *running
  - action: !input notify
    data:
      message: !input back_message
      data: { tag: doings_watchdog, priority: high }
