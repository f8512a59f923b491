"""Association tests, LD score regression and clumping."""
