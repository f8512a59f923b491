"""Methods that rank the genes of a locus."""
