"""What Mandarin and Japanese read alike."""
