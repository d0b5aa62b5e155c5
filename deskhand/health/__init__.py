"""Whether the desk works: running checks, `doctor` and the probes."""
