"""Plumbing that every stage may import: errors, seeds, files, tables and compilation."""
