"""What users tell the checker: `toolgun.toml`, other checkers' settings, and comments."""
