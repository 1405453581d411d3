"""The pygls adapter: it translates between LSP and toolgun_glua, and decides nothing."""
