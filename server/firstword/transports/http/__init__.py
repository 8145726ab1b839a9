"""OpenAI's speech API, a WebSocket and the playground."""
