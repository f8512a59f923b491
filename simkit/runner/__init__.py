"""Planning the fits of a study, and running those that are not yet stored."""
