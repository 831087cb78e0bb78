"""Files that hold other files: archives, compressed files and mail."""
