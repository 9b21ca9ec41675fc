"""The two papers' experiments, each as one report."""
