"""Methods that need genome-wide statistics, or the background that they give."""
