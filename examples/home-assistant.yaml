# For Home Assistant's configuration.yaml: sensors from the JSON that `tempcast daily` writes for the site "orchard".
# Point tempcast's `reports` setting at a folder that Home Assistant can read, here /config/tempcast.
# The sensors turn unavailable when the forecast is stale, so that an old "no frost" is never trusted.
# If you have a `command_line:` already, put these two sensors under it: a second one would replace yours.
command_line:
  - sensor:
      name: Orchard next low
      command: cat /config/tempcast/orchard.json
      scan_interval: 600
      device_class: temperature
      unit_of_measurement: °C
      value_template: "{{ value_json.next_low.t2m }}"
      availability: "{{ as_datetime(value_json.stale_at) > now() }}"
      json_attributes: [made_at, model, status, next_low, next_high]
  - sensor:
      name: Orchard frost chance
      command: cat /config/tempcast/orchard.json
      scan_interval: 600
      unit_of_measurement: "%"
      # The highest of the coming nights, since a morning forecast begins with the end of the last one.
      value_template: >-
        {{ (100 * value_json.extremes | selectattr('kind', 'eq', 'low') | map(attribute='chance') | max) | round }}
      availability: "{{ as_datetime(value_json.stale_at) > now() }}"

# The label after `automation` makes this add to your own automations.
automation tempcast:
  - alias: Frost is likely in the orchard
    triggers:
      - trigger: numeric_state
        entity_id: sensor.orchard_frost_chance
        above: 30
    actions:
      - action: persistent_notification.create
        data:
          message: "Chance of frost in the coming nights: {{ states('sensor.orchard_frost_chance') }}%."
