"""GWAS summary statistics as users have them: formats, cleaning and LD scores."""
