"""The client of a Firstword server: text deltas in, audio out."""

from firstword_client.async_client import AsyncClient, AsyncConversation, AsyncUtterance
from firstword_client.channel import tls
from firstword_client.errors import SpeechError
from firstword_client.options import Options
from firstword_client.sync_client import Client, Conversation, Utterance
from firstword_client.v1.speech_pb2 import (
    Ended,
    Flushed,
    Mark,
    Phoneme,
    Segment,
    Skipped,
    Started,
    TagProblem,
    Voice,
    Word,
)

__all__ = [
    "AsyncClient",
    "AsyncConversation",
    "AsyncUtterance",
    "Client",
    "Conversation",
    "Ended",
    "Flushed",
    "Mark",
    "Options",
    "Phoneme",
    "Segment",
    "Skipped",
    "SpeechError",
    "Started",
    "TagProblem",
    "Utterance",
    "Voice",
    "Word",
    "tls",
]
