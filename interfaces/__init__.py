"""The ways to use themafit: from Python and from the command line."""
