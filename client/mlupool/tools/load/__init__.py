"""The load generator. `runs.run` offers a `workload.Workload` to a pool, and `reports` shows what happened."""
