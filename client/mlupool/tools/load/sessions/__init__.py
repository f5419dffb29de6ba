"""The two ways in which a scenario's requests reach a pool: on `contexts`, and as `one_shots`."""
