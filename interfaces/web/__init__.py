"""The explorer: a local web application over `Index`."""
