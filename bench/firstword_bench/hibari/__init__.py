"""The default voice beside stock hibari: `python -m firstword_bench.hibari`."""
