"""The selection methods. Each takes a training set and gives ordered candidates."""
