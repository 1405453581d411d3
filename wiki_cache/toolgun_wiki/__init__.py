"""The Facepunch wiki: fetched, parsed, stored, searched and rendered."""
