"""The contract of a method, and the built-in methods, a folder to a view."""
