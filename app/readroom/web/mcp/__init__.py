"""The SDK's HTTP transports."""
