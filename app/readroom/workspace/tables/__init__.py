"""SQL over the tables in files that one caller may see."""
