blueprint:
  name: Heating by doings
  description: >-
    Warm while someone is up and about, cooler while the household is asleep or away, and warm again in time for
    their expected waking or return. When doings cannot tell, or has stopped, the home is kept warm.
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
  thermostat: !input thermostat
  degrees:
    active: !input active
    asleep: !input asleep
    away: !input away

# Only a change sets the thermostat, so a temperature set by hand holds until the next one.
triggers:
  - trigger: state
    entity_id: !input occupancy
    to: ~
  # With no broker a state outlives doings, and says in `expires_after` for how many seconds to believe it.
  - trigger: template
    value_template: &warm_anyway >-
      {% set limit = state_attr(occupancy, 'expires_after') %}
      {% set expired = limit and (now() - states[occupancy].last_reported).total_seconds() > limit %}
      {% set due = has_value(expected) and as_timestamp(states(expected)) - as_timestamp(now()) <= lead * 60 %}
      {{ true if expired or due else false }}
  - trigger: template
    value_template: >-
      {% set limit = state_attr(occupancy, 'expires_after') %}
      {% set expired = limit and (now() - states[occupancy].last_reported).total_seconds() > limit %}
      {% set due = has_value(expected) and as_timestamp(states(expected)) - as_timestamp(now()) <= lead * 60 %}
      {{ false if expired or due else true }}

actions:
  - variables:
      warm_anyway: *warm_anyway
      target: "{{ degrees.active if warm_anyway else degrees.get(states(occupancy), degrees.active) }}"
      features: "{{ state_attr(thermostat, 'supported_features') or 0 }}"
  # Bit 1 is a single target, and bit 2 a range. A thermostat with both takes the range in heat_cool.
  - if: "{{ features | bitwise_and(2) > 0 and (features | bitwise_and(1) == 0 or is_state(thermostat, 'heat_cool')) }}"
    then:
      - action: climate.set_temperature
        target:
          entity_id: !input thermostat
        data:
          target_temp_low: "{{ target }}"
          # The cooling end stays where it is, unless that is too close.
          target_temp_high: >-
            {% set most = state_attr(thermostat, 'max_temp') %}
            {{ [[state_attr(thermostat, 'target_temp_high') or most, target + 2] | max, most] | min }}
    else:
      - action: climate.set_temperature
        target:
          entity_id: !input thermostat
        data:
          temperature: "{{ target }}"
