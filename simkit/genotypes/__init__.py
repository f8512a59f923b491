"""Panels of genotypes, their products with effects and traits, and their LD."""
