"""The scripts that make the fitted and built-in data. Run each as `python -m tools.NAME`."""
