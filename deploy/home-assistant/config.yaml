# A local add-on, which Home Assistant builds from this folder. In a checkout:
#   pip wheel --no-deps --wheel-dir deploy/home-assistant .
# Then copy the folder into Home Assistant's folder of local add-ons, and reload the store.
name: Firstword
slug: firstword
version: 0.1.0
description: Text to speech that starts on the first words of a reply
arch: [aarch64, amd64]
discovery: [wyoming]
# Wyoming has no token, so only Home Assistant and its add-ons reach it unless a user opens the port.
ports:
  10200/tcp: null
map:
  - {type: share, read_only: true}
backup_exclude: [cache]
timeout: 30 # Longer than --drain-seconds.
options:
  voice: heart
  fetch_voices: 2
schema:
  voice: str
  fetch_voices: int(0,)
  speaker: str?
  speed: float(0.25,4)?
  variation: float(0,2)?
