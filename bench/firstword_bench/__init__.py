"""The project's own studies: comparisons with peers, and checks of quality and endurance."""
