"""A pool as a whole: its ceiling, how it scales, how tenants share it, its load generator and its timing model."""
