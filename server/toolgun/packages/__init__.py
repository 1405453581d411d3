"""Tools that addons offer, and the consents without which none of them runs."""
