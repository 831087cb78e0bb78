"""Who is calling: tokens, signed links and OAuth grants."""
