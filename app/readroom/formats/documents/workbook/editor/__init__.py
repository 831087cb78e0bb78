"""Changes to an .xlsx, made in its XML so that whatever they do not concern stays as it is."""
