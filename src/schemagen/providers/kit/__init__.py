"""The shared parts that providers are composed from."""
