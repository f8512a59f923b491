"""Users' own data, read into views."""
