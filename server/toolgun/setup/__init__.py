"""Tell editors and agents about toolgun, in their own settings files."""
