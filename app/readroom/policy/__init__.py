"""What a caller may see."""
