"""Whether starting inside a clause can be heard: `python -m firstword_bench.early_start`."""
