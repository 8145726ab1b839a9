# Takes the place of a wyoming-piper container, on the same port. Stop that one first.
#   docker compose -f deploy/compose.wyoming.yaml up --build --detach
name: firstword-wyoming

services:
  firstword:
    build: ..
    environment:
      FIRSTWORD_VOICE: ${VOICE:-heart}
      FIRSTWORD_FETCH_VOICES: 2 # Any other voice in Home Assistant's list is fetched on first use.
      FIRSTWORD_WYOMING: 0.0.0.0:10200
      FIRSTWORD_ALLOW_UNAUTHENTICATED: 1 # Wyoming has no token.
      FIRSTWORD_LISTEN: 127.0.0.1:50051 # gRPC stays inside the container.
    ports:
      # Enough for a Home Assistant on this machine's own network stack. For one elsewhere, set
      # PUBLISH_ON to this machine's address: anyone who can reach it may then use the server.
      - ${PUBLISH_ON:-127.0.0.1}:10200:10200
    volumes:
      - voices:/var/cache/firstword
      # For voice files of your own, add this line and set VOICE to "heart /own/".
      # - /path/to/your/voices:/own:ro
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s # Longer than --drain-seconds.
    restart: unless-stopped

volumes:
  voices:
