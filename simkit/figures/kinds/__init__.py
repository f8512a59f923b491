"""Kinds of panel, one to a file. A new file here needs no listing."""
