"""An audit's report, in each format."""
