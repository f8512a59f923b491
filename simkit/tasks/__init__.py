"""What users ask for, a module to a command."""
