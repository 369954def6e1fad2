"""What bench/run is made of: its data, its ways to measure and to report, and in parts/ its experiments."""
