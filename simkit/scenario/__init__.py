"""Scenario files: what a study asks for, read and checked."""
