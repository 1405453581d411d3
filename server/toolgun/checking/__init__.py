"""What `toolgun check` does besides checking: fixes and baselines."""
