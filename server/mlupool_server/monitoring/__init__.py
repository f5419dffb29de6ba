"""What a server shows of itself: status, metrics and probes."""
