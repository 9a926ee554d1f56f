"""What each command does, as one Python call."""
