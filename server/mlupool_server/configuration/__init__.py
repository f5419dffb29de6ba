"""The server's configuration: its TOML file, and the addresses and certificates that the file names."""
