"""Methods on the people that both studies share."""
