"""Designs: the parameters of a study, and the effects that it draws."""
