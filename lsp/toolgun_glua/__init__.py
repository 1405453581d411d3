"""GLua, the language: syntax, scopes, realms, types, the API model and the rules."""
