"""The HTTP side: authentication, transports, file transfer, OAuth and the page."""
