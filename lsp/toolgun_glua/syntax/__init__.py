"""From text to a tree. Parsing never fails: it returns a tree and the mistakes found."""
