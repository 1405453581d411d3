"""What editors and agents ask about code, answered as plain data."""
