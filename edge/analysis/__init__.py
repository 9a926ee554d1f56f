"""From frames to segments, phones, creak and pitch."""
