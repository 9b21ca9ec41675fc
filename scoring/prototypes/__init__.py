"""The prototype methods: a slot is the sum of its typical fillers' vectors."""
