"""Methods on clumped instruments."""
