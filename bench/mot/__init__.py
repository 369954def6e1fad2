"""Multiple object tracking: the data of MOT15, and its scores."""
