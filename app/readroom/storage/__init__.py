"""What is on disk: the confined folders, the journal of changes and the state database."""
