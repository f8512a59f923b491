"""Engines: they take a design through genotypes and GWAS to the views of a replicate."""
