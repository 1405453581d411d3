"""The tools that agents call, one module for each area."""
