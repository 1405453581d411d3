"""Findings in the formats that `toolgun check` prints."""
