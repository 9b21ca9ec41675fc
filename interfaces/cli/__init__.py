"""The commands: parse arguments, call the API, print."""
