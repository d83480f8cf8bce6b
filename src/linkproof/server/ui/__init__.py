"""The admin pages. A view reads the request, calls `access`, `actions` or the store, and renders a template."""
