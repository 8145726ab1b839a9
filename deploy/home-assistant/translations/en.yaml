configuration:
  voice:
    name: Voice
    description: >-
      The default voice, such as heart or en_US-lessac-medium. Voice files in /share/piper are
      loaded too, and presets are read from /share/firstword.toml.
  fetch_voices:
    name: Other voices kept loaded
    description: >-
      Home Assistant lists every published voice, and each is downloaded on first use. This many
      stay in memory. With 0, only your own voices are listed.
  speaker:
    name: Speaker
    description: A name or a number, for a voice that has several speakers.
  speed:
    name: Speed
    description: 1 is the voice's own pace. For Piper's length scale, give 1 divided by it.
  variation:
    name: Variation
    description: 1 is the voice's own amount of randomness, and 0 is none.
network:
  10200/tcp: Wyoming, for other machines. It asks for no password.
