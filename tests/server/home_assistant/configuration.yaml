homeassistant: { name: Test, latitude: 0, longitude: 0, unit_system: metric, time_zone: Europe/Berlin, country: DE }
logger: { default: warning }
network:
auth:
onboarding:
config:
api:
websocket_api:
recorder: { commit_interval: 1 }
history:
stand_ins:

input_boolean: { hall_motion: , fridge: , front_door: }
template:
  - binary_sensor:
      - { name: Motion one, unique_id: m, device_class: motion, state: "{{ is_state('input_boolean.hall_motion', 'on') }}" }
      - { name: Fridge, unique_id: f, device_class: door, state: "{{ is_state('input_boolean.fridge', 'on') }}" }
      - { name: Front door, unique_id: d, device_class: door, state: "{{ is_state('input_boolean.front_door', 'on') }}" }

automation:
  - use_blueprint:
      path: heating.yaml
      input: { thermostat: climate.hall }
  # These follow entities that a test sets by hand.
  - use_blueprint:
      path: heating.yaml
      input: { thermostat: climate.range, occupancy: sensor.doings_test_occupancy, expected: sensor.doings_test_expected }
  - use_blueprint:
      path: lights.yaml
      input:
        room: binary_sensor.doings_test_room
        occupancy: sensor.doings_test_occupancy
        lights: { entity_id: light.ceiling }
  - use_blueprint:
      path: watchdog.yaml
      input: { notify: notify.watchdog, patience: { seconds: 1 } }
  # The context of an automation with a time trigger has no parent.
  - alias: Morning coffee
    triggers: { trigger: time_pattern, seconds: "/1" }
    conditions: "{{ is_state('sensor.doings_test_timer', 'due') }}"
    actions: { action: switch.turn_on, target: { entity_id: switch.coffee_machine } }
