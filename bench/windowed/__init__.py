"""The parts of bench/queries."""
