"""Each module here adds its adapters to `entry_points.py`."""
