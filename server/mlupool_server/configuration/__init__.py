"""What a server is told, at its start and while it runs."""
