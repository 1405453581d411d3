"""The Facepunch wiki: fetched, cached, parsed, searched and rendered."""
