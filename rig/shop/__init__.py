"""A real Vendure shop with the plugin, and its customers and staff."""
