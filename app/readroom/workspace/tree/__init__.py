"""Walking and listing folders."""
