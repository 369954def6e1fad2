"""Each module has `WORKLOADS`, the names that `--only` chooses from, and `measure`, which gives a report."""
