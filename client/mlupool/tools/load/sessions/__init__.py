"""The ways in which a scenario's requests reach a pool: on `contexts`, as `one_shots`, and as `programs`."""
