"""What the owner does about other people: choosing their paths, and seeing what they read."""
