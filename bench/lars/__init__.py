"""The parts of bench/rules."""
