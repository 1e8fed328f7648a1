# repcam's settings. To use a line, remove the # at its start. Every key is described in docs/reference/config.md.
# After a change: sudo repcam check && sudo systemctl reload repcam

# From `repcam build`, copied into this folder. With no bundle, the only activity is `repeating`.
#bundle: workshop.bundle

# picamera, /dev/video0, rtsp://USER:PASSWORD@HOST/PATH or http://HOST:81/stream
source: picamera

# The page, behind a password: `sudo repcam page` adds this, and lets the page save changes.
#web: {port: 8080}

#camera:
#  rotate: 180            # degrees clockwise
#  mains_hz: 60           # against flicker from the lamps

# Each zone is recognised on its own. Edges are fractions of the picture: `repcam snapshot` shows them.
#zones:
#  - {name: bench, left: 0, top: 0, right: 0.6, bottom: 1}
#  - {name: press, left: 0.6, top: 0.2, right: 1, bottom: 1, down_after_s: 60, ideal_cycle_s: 4}

# Alarms are silent outside shifts and in breaks. Times are this device's local time.
#shifts:
#  - {name: early, from: '06:00', to: '14:00', days: [mon, tue, wed, thu, fri], breaks: [{from: '09:00', to: '09:15'}]}

#ignore:
#  - {left: 0.45, top: 0, right: 0.6, bottom: 0.2}   # a fan

# Pins go by BCM number, and on is 3.3 V. Most relay boards need a transistor for that: see docs/wire.md.
# The service writes their boot levels as it takes them into use; `sudo repcam boot-lines --write` does it at once.
#gpio:
#  - pin: 17              # the dust extractor's relay
#    activities: [sawing, sanding]
#    zones: [bench]
#    off_delay_s: 10
#  - pin: 27              # one pulse a stroke, for a counter
#    mode: pulse
#    zones: [press]
#  - pin: 22              # on while repcam runs and the camera sees
#    mode: health
#  - pin: 23              # a lamp, while the press stands or is slow
#    mode: alarm
#    zones: [press]

#mqtt:
#  host: homeassistant.local
#  topic: repcam/workshop
#  username: repcam
#  password: 'change-me'

#shop:                    # jobs, reasons, scrap and OEE
#  jobs:
#    - {name: Bracket, ideal_cycle_s: 4, parts_per_cycle: 2}

#notify:                  # alarms, faults and summaries on a phone
#  - {name: Foreman, url: 'ntfys://ntfy.sh/change-me'}

# These have no password: whoever can reach the port can read the counts.
#prometheus: {host: 0.0.0.0, port: 9810}
#modbus: {host: 0.0.0.0, port: 5020}
