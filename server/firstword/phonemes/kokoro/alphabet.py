"""Kokoro's symbols."""

from firstword.phonemes.misaki import BOUNDARY_ID, IDS

__all__ = ["BOUNDARY_ID", "IDS"]
