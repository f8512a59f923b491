"""Users' methods, designs and metrics: finding, writing and checking them."""
