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
