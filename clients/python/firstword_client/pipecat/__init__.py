"""Firstword as a Pipecat text-to-speech service."""

from firstword_client.pipecat.service import FirstwordTTSService, FirstwordTTSSettings

__all__ = ["FirstwordTTSService", "FirstwordTTSSettings"]
