blueprint:
  name: Lights by doings
  description: >-
    Turns a room's lights on when someone comes in, and off when the room is empty or the household falls asleep.
    When doings cannot tell, the lights are left as they are.
  domain: automation
  input:
    room:
      name: The room's occupancy
      selector: { entity: { filter: { domain: binary_sensor, device_class: occupancy } } }
    lights:
      name: Lights
      selector: { target: { entity: { domain: light } } }
    occupancy:
      name: The household's occupancy
      default: sensor.doings_occupancy
      selector: { entity: { filter: { domain: sensor } } }
    while_asleep:
      name: Also while the household is asleep
      description: For a hall or a bathroom, so that the way is lit at night. Leave it off for a bedroom.
      default: false
      selector: { boolean: }
    illuminance:
      name: Light sensor
      description: With none, the lights come on by day too.
      default: ""
      selector: { entity: { filter: { domain: sensor, device_class: illuminance } } }
    dark_below:
      name: Dark below
      default: 30
      selector: { number: { min: 1, max: 1000, unit_of_measurement: lx, mode: box } }

mode: restart

variables:
  room: !input room
  occupancy: !input occupancy
  while_asleep: !input while_asleep
  illuminance: !input illuminance
  dark_below: !input dark_below

# Only a change switches the lights, so what someone does by hand holds until the next one.
triggers:
  - trigger: state
    entity_id: !input room
    from: "off"
    to: "on"
    id: entered
  - trigger: state
    entity_id: !input room
    to: "off"
    not_from: [unavailable]
    id: emptied
  - trigger: state
    entity_id: !input occupancy
    from: active
    to: asleep
    id: asleep

actions:
  - choose:
      - conditions:
          - "{{ trigger.id == 'entered' and (while_asleep or not is_state(occupancy, 'asleep')) }}"
          - "{{ not illuminance or states(illuminance) | float(0) < dark_below }}"
        sequence:
          - action: light.turn_on
            target: !input lights
      - conditions: "{{ trigger.id == 'emptied' or (trigger.id == 'asleep' and not while_asleep) }}"
        sequence:
          - action: light.turn_off
            target: !input lights
