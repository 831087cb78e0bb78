"""Documents as text. Converters run in child processes."""
