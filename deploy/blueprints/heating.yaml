blueprint:
  name: Heating by doings
  description: >-
    Warm while someone is up and about, cooler while the household is asleep or away, and warm again in time for
    their expected waking or return. When doings cannot tell, the home is kept warm.
  domain: automation
  input:
    thermostat:
      name: Thermostat
      selector: { entity: { filter: { domain: climate } } }
    occupancy:
      name: Occupancy
      default: sensor.doings_occupancy
      selector: { entity: { filter: { domain: sensor } } }
    expected:
      name: Expected back or up
      default: sensor.doings_expected
      selector: { entity: { filter: { domain: sensor } } }
    active:
      name: Temperature when active
      default: 20
      selector: &degrees { number: { min: 5, max: 90, step: 0.5, mode: box } }
    asleep:
      name: Temperature when asleep
      default: 17
      selector: *degrees
    away:
      name: Temperature when away
      default: 15
      selector: *degrees
    lead:
      name: Minutes that the home takes to warm up
      default: 45
      selector: { number: { min: 0, max: 240, step: 5, mode: box } }

mode: restart

trigger_variables:
  occupancy: !input occupancy
  expected: !input expected
  lead: !input lead

variables:
  degrees:
    active: !input active
    asleep: !input asleep
    away: !input away

# Only a change sets the thermostat, so a temperature set by hand holds until the next one.
triggers:
  - trigger: state
    entity_id: !input occupancy
    to: ~
  - trigger: template
    value_template: &due_soon >-
      {{ has_value(expected) and as_timestamp(states(expected)) - as_timestamp(now()) <= lead * 60 }}
  - trigger: template
    value_template: >-
      {{ not has_value(expected) or as_timestamp(states(expected)) - as_timestamp(now()) > lead * 60 }}

actions:
  - variables:
      due_soon: *due_soon
  - action: climate.set_temperature
    target:
      entity_id: !input thermostat
    data:
      temperature: "{{ degrees.active if due_soon else degrees.get(states(occupancy), degrees.active) }}"
