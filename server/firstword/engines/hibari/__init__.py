"""hibari: Kokoro distilled to six million parameters, one model for each English voice."""
