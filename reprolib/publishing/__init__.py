"""From notebook to verified site. Nothing here knows a chapter by name."""
